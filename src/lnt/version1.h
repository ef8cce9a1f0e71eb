#pragma once

#include <string_view>

#include "base/result.h"
#include "lnt/limits.h"
#include "lnt/model.h"

namespace ingle::lnt {

// Whether zlib data, of which this may be only the start, opens with a pickled dictionary.
bool starts_as_version1(std::string_view start);

// The result is as LNT's upgrade leaves it: totals lose their fractions, and instructions have exactly the counters of
// their function.
Result<Document> read_version1(std::string_view blob, const ReadOptions& options);

// The same, from what the zlib stream holds.
Result<Document> read_pickled_profile(std::string_view pickle, const ReadOptions& options);

}  // namespace ingle::lnt
