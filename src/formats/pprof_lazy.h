#pragma once

#include <memory>
#include <string_view>

#include "base/input.h"
#include "base/limits.h"
#include "base/result.h"
#include "profile/lazy_stacks.h"

namespace ingle {

// As read_pprof() and demangling, for the store. It keeps a copy of the bytes. The stacks are for one thread at a time,
// and what their places_of() returns lasts until its next call.
Result<LazyProfile> read_pprof_lazily(std::string_view bytes, const Limits& limits);

// The same, but it keeps the input, which saves the copy.
Result<LazyProfile> read_pprof_lazily(std::shared_ptr<Input> input, const Limits& limits);

// The file that stacks were read from. It lasts as long as they do.
struct PprofSource {
  size_t bytes = 0;
  std::span<const std::string_view> strings;
};

// Empty for null, and for stacks of another origin.
PprofSource pprof_source(const LazyStacks* stacks);

}  // namespace ingle
