// Which frame a cost, and a change of it, is put down to.
#pragma once

#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "compare/joint_tree.h"

namespace ingle {

// By frame: whether it is a library's, whose cost is its caller's. A package is none if its release differs between the
// sides, or if the program's own code is no more than a driver for it.
std::vector<bool> library_frames(const JointTree& tree, Both<double> sample_values);

// By node: the node that its cost is charged to. That is the innermost frame of the program's own, since what a library
// does it does for its caller. A stack with none, such as the collector's, is charged to its outermost frame, and if
// the whole profile has none, every stack to its leaf.
std::vector<uint32_t> charged_nodes(const JointTree& tree, const std::vector<bool>& in_library);

class Blame {
 public:
  // The target's values are multiplied by `scale`. The tree must outlive it.
  Blame(const JointTree& tree, std::vector<bool> in_library, const std::vector<uint32_t>& charged, double scale,
        double sample_value);

  // For each of the frames that have changed, itself or a caller of it: one under which alone it has changed, or all of
  // whose work has changed alike. No caller is chosen for a change that is largely another of these frames' own.
  std::vector<uint32_t> responsible_for(const std::vector<uint32_t>& changed) const;

 private:
  struct Cost {
    double base = 0;
    double target = 0;

    double delta() const { return target - base; }
    double size() const { return std::abs(base) + std::abs(target); }
    void add(const Cost& other, double sign = 1) { *this = {base + sign * other.base, target + sign * other.target}; }
  };
  using Strands = std::vector<std::pair<uint32_t, Cost>>;  // A part of the cost at each of some nodes.

  uint32_t trace(uint32_t frame) const;
  bool is_largely_of(uint32_t caller, const std::vector<bool>& frames) const;
  static Cost sum_of(const Strands& strands);
  uint32_t caller_of(uint32_t node) const;
  Strands to_main_caller(const Strands& strands, double delta) const;
  Cost work_beside(const Strands& strands, uint32_t caller) const;
  std::optional<bool> follows(const Cost& other, const Cost& whole, double growth) const;

  const JointTree& tree_;
  std::vector<bool> in_library_;
  double sample_value_;
  std::vector<Cost> charged_;  // By node.
  std::vector<Cost> below_;    // By node: its total, or nothing if its frame is above it too.
  std::vector<Cost> totals_;   // By frame.
};

}  // namespace ingle
