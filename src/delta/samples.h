// The two passes over samples, where most of the time goes. sample_loops.h has them, and each path_*.cc builds them
// for one instruction set.
#pragma once

#include <span>
#include <string_view>

#include "base/result.h"
#include "delta/labels.h"
#include "delta/layout.h"
#include "delta/rows.h"
#include "delta/tables.h"

namespace ingle::delta {

// What the passes work on.
struct Samples {
  const Layout& layout;
  const Tables& tables;
  Strings& strings;
  Labels& labels;
  Rows& rows;
  Buffer<Frame>& frames;
  Buffer<Key*>& owners;
};

struct SamplePath {
  std::string_view name;

  // Checks every sample, and fills in its row.
  Status (*read)(const Samples& samples);

  // Writes the samples of `rows` with the values that those have now, and returns the end of what it wrote. Keeps their
  // strings, and sets `used_locations` for their frames.
  char* (*write)(const Samples& samples, std::span<const uint32_t> rows, bool* used_locations, char* out);
};

const SamplePath& portable_path();

// Each is null if this processor cannot run it.
const SamplePath* avx2_path();
const SamplePath* neon_path();

}  // namespace ingle::delta
