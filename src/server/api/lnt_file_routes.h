// The functions and instructions of LNT profiles that are files, and not stored.
#pragma once

#include <string>
#include <vector>

#include "assembly/functions.h"
#include "base/limits.h"
#include "server/http/message.h"

namespace ingle {

// POST /api/v1/lnt/functions and /api/v1/lnt/code, on a form with the file `run` and perhaps the file `base`.
void add_lnt_upload_routes(Routes& routes, const Limits& limits);

struct LntFile {
  std::string name;
  assembly::ProfileReader profile;
};

// The same routes as GET, for `ingle view`: `run` and `base` are positions in `files`, from 1.
void add_lnt_file_routes(Routes& routes, std::vector<LntFile> files);

}  // namespace ingle
