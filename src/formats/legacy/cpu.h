// The binary CPU profiles of gperftools, of early Go and of Google's Java agent.
#pragma once

#include <string_view>

#include "base/limits.h"
#include "formats/legacy/draft.h"

namespace ingle::legacy {

bool looks_like_cpu(std::string_view start);

Status read_cpu(std::string_view bytes, const Limits& limits, Draft& draft);

}  // namespace ingle::legacy
