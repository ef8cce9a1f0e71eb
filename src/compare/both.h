#pragma once

#include <array>
#include <cstddef>

namespace ingle {

// The base, and the target.
template <class T>
using Both = std::array<T, 2>;
inline constexpr size_t kBase = 0;
inline constexpr size_t kTarget = 1;

}  // namespace ingle
