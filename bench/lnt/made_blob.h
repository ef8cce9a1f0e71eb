#pragma once

#include <string>

#include "base/result.h"

namespace ingle::bench {

// A version 2 blob of just over a million instructions that look like x86-64, with four counters. Always the same.
Result<std::string> make_blob();

}  // namespace ingle::bench
