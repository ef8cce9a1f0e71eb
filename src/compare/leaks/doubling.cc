#include "compare/leaks/doubling.h"

namespace ingle::leaks {
namespace {

struct Jump {
  size_t index = 0;  // Of the point before it.
  double hours = 0;
  double size = 0;
};

// From the last one back, for as long as each is smaller than the next.
std::vector<Jump> last_jumps(Curve curve) {
  std::vector<Jump> jumps;
  double least = (highest(curve) - lowest(curve)) / 6;
  for (size_t i = curve.size() - 1; i-- > 0;) {
    const Curve step = curve.subspan(i, 2);
    if (rise_of(step) <= least) continue;
    if (!jumps.empty() && rise_of(step) > 0.87 * jumps.back().size) break;
    jumps.push_back({i, (step[0].hours + step[1].hours) / 2, rise_of(step)});
    least = rise_of(step) / 3;
  }
  return jumps;
}

}  // namespace

std::optional<Doubling> find_doubling(Curve curve) {
  const std::vector<Jump> jumps = last_jumps(curve);
  if (jumps.size() < 3) return std::nullopt;
  const Curve since = curve.subspan(jumps[2].index);
  const double jumped = jumps[0].size + jumps[1].size + jumps[2].size;
  const bool is_flat_between = largest_fall(since) < jumps[1].size / 2 && rise_of(since) < 1.25 * jumped;
  const bool pauses_grow = jumps[0].index - jumps[1].index > jumps[1].index - jumps[2].index;
  if (!is_flat_between || !pauses_grow) return std::nullopt;

  // Each jump makes the room that is used up until the next.
  const double rate = (jumps[1].size + jumps[2].size) / (jumps[0].hours - jumps[2].hours);
  if (curve.back().hours - curve[jumps[0].index + 1].hours > 1.2 * jumps[0].size / rate) return std::nullopt;
  return Doubling{jumps.back().index, jumps.size(), rate};
}

}  // namespace ingle::leaks
