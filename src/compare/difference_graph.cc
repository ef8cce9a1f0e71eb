#include "compare/difference_graph.h"

#include <algorithm>
#include <cmath>

namespace ingle {
namespace {

// A difference of fewer chance errors than this is not drawn, and nor is one of under 5%.
constexpr double kLeastErrors = 2.5;
constexpr std::array<double, 3> kRatios = {1.05, 1.25, 2};

int8_t change_of(double base, double both, double sample_value) {
  const double target = both - base;
  if (std::abs(target - base) <= kLeastErrors * std::sqrt(std::abs(both) * sample_value)) return 0;
  const double less = std::min(std::abs(base), std::abs(target));
  const double ratio = std::max(std::abs(base), std::abs(target)) / less;
  const auto step = less <= 1e-9 * std::abs(both)
                        ? FlameGraph::kOneSided
                        : std::upper_bound(kRatios.begin(), kRatios.end(), ratio) - kRatios.begin();
  return static_cast<int8_t>(target > base ? step : -step);
}

}  // namespace

FlameGraph difference_graph(const Comparison& comparison, FlameOptions options) {
  const Profile& joint = comparison.joint;
  options.base = &std::get<std::vector<double>>(joint.columns[1].values);
  FlameGraph graph = flame_graph(joint, joint.columns[0], options);
  graph.scale = {std::string(name_of(comparison.scale)), comparison.sides[kBase].exposure};
  for (FlameGraph::Box& box : graph.boxes)
    box.change = change_of(box.base_total, as_double(box.total), comparison.sample_value);
  return graph;
}

}  // namespace ingle
