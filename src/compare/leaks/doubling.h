// A slice or a map that only grows holds the same for long, and then twice as much.
#pragma once

#include <optional>

#include "compare/leaks/curve.h"

namespace ingle::leaks {

struct Doubling {
  size_t first = 0;  // The point before the first jump.
  size_t jumps = 0;
  double rate = 0;  // At which it is being filled.
};

// Nothing unless the curve ends in at least three jumps that grow, as the pauses between them do, and the next is not
// overdue.
std::optional<Doubling> find_doubling(Curve curve);

}  // namespace ingle::leaks
