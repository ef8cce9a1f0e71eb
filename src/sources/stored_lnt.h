// LNT's runs and profiles on a server, as sources.
#pragma once

#include <string>

#include "base/result.h"

namespace ingle {

// lnt:SUITE/RUN, or lnt:SUITE/RUN/TEST. Only the name of a test can hold a slash.
struct StoredRun {
  std::string suite;
  std::string run;
  std::string test;

  static Result<StoredRun> parse(const std::string& source);
};

// A file of that name wins.
bool is_stored_lnt(const std::string& source);

// The profile of one test, as it was submitted. An empty `server` means INGLE_SERVER.
Result<std::string> fetch_stored_lnt(const std::string& source, const std::string& server);

}  // namespace ingle
