// Where a command's profiles come from: files, folders, standard input, live endpoints and the tests of stored runs.
#pragma once

#include <string>
#include <vector>

#include "base/limits.h"
#include "base/result.h"
#include "profile/profile.h"
#include "sources/progress.h"

namespace ingle {

// Replaces each folder by the files under it. An empty folder is a failure.
Result<std::vector<std::string>> expand_folders(const std::vector<std::string>& sources);

// How messages name a source. It never holds a password.
std::string source_name(const std::string& source);

// The bytes of a file, of standard input ("-"), of the answer of an http or https address, or of lnt:SUITE/RUN/TEST on
// `server`, which is by default INGLE_SERVER.
Result<std::string> fetch_source(const std::string& source, const Limits& limits, const std::string& server = {});

// Reads all the sources, several at a time, and adds them up in the order given. A failure names the first source in
// that order that fails. If there are several sources, each warning names its own.
Result<Profile> load_sources(const std::vector<std::string>& sources, const Limits& limits,
                             const ShowProgress& show_progress = {}, const std::string& server = {});

}  // namespace ingle
