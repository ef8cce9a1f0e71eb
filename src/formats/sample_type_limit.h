#pragma once

#include "base/limits.h"

namespace ingle {

inline Failure too_many_sample_types(const Limits& limits) {
  return over_limit("the number of sample types", limits.max_sample_types, "max_sample_types");
}

}  // namespace ingle
