#pragma once

#include <vector>

#include "compare/comparison.h"
#include "compare/joint_tree.h"
#include "compare/statistics.h"

namespace ingle {

// How values are held against each other.
struct Yardstick {
  Both<std::vector<double>> exposures;  // By run.
  Both<double> sample_values = {1, 1};
  bool is_share = false;
  double unit = 1;  // The exposure that changes are stated for: all of the base's.

  double exposure(size_t side) const;
  double scale() const { return exposure(kBase) / exposure(kTarget); }  // Of the target's values.
  double sample_value() const { return (sample_values[kBase] + sample_values[kTarget] * scale()) / 2; }

  // The caller takes their values out.
  void leave_out(const Both<std::vector<bool>>& runs);

  // `values` are by run.
  Difference difference(Both<std::span<const double>> values) const;
  Difference difference(const Both<std::vector<double>>& values) const {
    return difference(Both<std::span<const double>>{values[kBase], values[kTarget]});
  }
  Change change(const Difference& difference) const;
};

// Ranked. Beside the significant ones there are at most `limit` others, or with 0, all that have enough samples.
std::vector<Finding> find_changes(const JointTree& tree, const Yardstick& yardstick, size_t limit);

}  // namespace ingle
