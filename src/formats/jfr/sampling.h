#pragma once

#include "formats/jfr/chunk.h"

namespace ingle::jfr {

// How the samples of a chunk were taken, as its settings say. A period of zero is unknown, or not one of time.
struct Sampling {
  Nanos cpu_period = 0;
  Nanos wall_period = 0;
  bool by_async_profiler = false;
  bool wall_only = false;  // There is no CPU sampler beside the one of wall time.
};

// A chunk that states nothing goes on as the one `before`. No other setting is kept.
Result<Sampling> read_sampling(Chunk& chunk, const Sampling& before);

}  // namespace ingle::jfr
