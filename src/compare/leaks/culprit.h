// From a site that leaks to the line to look at.
#pragma once

#include "compare/leaks/watched.h"

namespace ingle::leaks {

struct Culprit {
  Place place;
  std::vector<std::string> stack;
  TimeRange early;  // Between these two the stack grew.
  TimeRange late;
};

// `snapshots` are those of one life in which it grows. A helper that serves steady callers too is passed over for the
// one caller through which it grows.
Culprit find_culprit(std::span<const Holdings> snapshots, Site site, const Holders& holders);

}  // namespace ingle::leaks
