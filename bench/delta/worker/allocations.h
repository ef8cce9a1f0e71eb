#pragma once

#include <cstdint>

namespace ingle::bench {

// How often this process has asked for memory, from C or C++.
uint64_t allocations();

}  // namespace ingle::bench
