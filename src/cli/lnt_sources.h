// Where `ingle lnt` finds profiles and runs: in files and folders, or on a server.
#pragma once

#include <map>
#include <string>

#include "assembly/functions.h"
#include "assembly/test_table.h"
#include "sources/stored_lnt.h"

namespace ingle {

// A stored run, or a folder of profiles, rather than one profile.
bool is_run(const std::string& source);

// False for a pipe, which cannot be looked into and then read.
bool is_lnt_file(const std::string& path);

// The file of each test in a folder. A test's name is the path from there, without its extension. Files of other
// formats are passed over.
Result<std::map<std::string, std::string>> test_files(const std::string& folder);
std::string test_name(std::string_view path);

// The bytes of a file, an address or a stored profile. An empty `server` means INGLE_SERVER.
Result<std::string> fetch_lnt(const std::string& source, const std::string& server);

// Compression around it is taken off. Another format, such as perf.data, is converted.
Result<std::string> unwrap_lnt(const std::string& bytes);

// The counts of the JSON form become the percentages that LNT's pages expect of version 2.
Result<std::string> to_version2(const std::string& blob);

// Instructions are expanded when the first are asked for.
Result<assembly::ProfileReader> open_lnt(const std::string& source, const std::string& server);

// Fills in one side of the table from a stored run or a folder.
Status read_tests(const std::string& source, const std::string& server, size_t side, assembly::TestTable& table);

}  // namespace ingle
