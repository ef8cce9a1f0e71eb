// What the commands that show source code share.
#pragma once

#include <string>

#include "cli/reading.h"
#include "report/listing.h"

namespace ingle {

// --source-dir, with that help, and --revision.
void add_source_code_flags(Flags& flags, SourceSearch& search, const std::string& help);

// What a route answers about the functions of the options' first source, which is a stored selection.
Result<Settings> ask_about_function(const ViewOptions& options, std::string_view path, const std::string& pattern,
                                    size_t limit, const Remote::Parameters& more = {});

// If the profile is one stored selection, asks its server for the source that was not found here. A server that
// cannot help is no failure.
void add_source_from_server(const ViewOptions& options, const std::string& pattern, const Listing& listing,
                            ListingSources& sources);

}  // namespace ingle
