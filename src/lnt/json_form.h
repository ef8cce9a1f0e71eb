// LNT's later form: one JSON document of true counts, which is checked in full.
#pragma once

#include <string_view>

#include "base/result.h"
#include "lnt/model.h"

namespace ingle::lnt {

// A failure starts with the place, as in "JSON, functions[3].instructions[0]: ".
Result<Document> read_json(std::string_view text);

// Exactly one gzip member.
Result<Document> read_gzip_json(std::string_view blob);

}  // namespace ingle::lnt
