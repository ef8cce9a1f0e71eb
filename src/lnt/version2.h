#pragma once

#include <memory>
#include <string_view>

#include "lnt/rows.h"

namespace ingle::lnt {

// Looks only at the plain sections.
Result<Index> read_version2_index(std::string_view blob, const ReadOptions& options);

Result<std::shared_ptr<const Expanded::Source>> expand_version2(std::string_view blob, const ReadOptions& options);

}  // namespace ingle::lnt
