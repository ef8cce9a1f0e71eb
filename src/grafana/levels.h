// Flame graphs as Grafana takes them: a list of integers for each depth.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "profile/profile.h"

namespace ingle::grafana {

// The stacks of one profile, or of two side by side. Grafana finds a node's parent by the interval that holds it, so
// values are whole and never negative, and each total is exactly the node's self and its children's totals.
// Fractions are rounded so that the root keeps its total. A stack whose sum is negative is left out.
struct FlameTree {
  struct Node {
    uint32_t name = 0;
    uint32_t first_child = 0;
    uint32_t child_count = 0;
    std::array<int64_t, 2> self{};  // By side.
    std::array<int64_t, 2> total{};
  };

  size_t sides = 1;
  std::vector<std::string> names;  // The first is "total".
  std::vector<Node> nodes;         // By depth, and siblings by name. The first is the root.
};

// Each column is a side. The `max_nodes` widest nodes are kept, and the siblings that are not become one, "other".
// As in Pyroscope, 0 means 8,192 and a negative number all.
FlameTree flame_tree(const Profile& profile, int64_t max_nodes);

// For each node and side: the gap since the last node of its level, its total and its self. Then its name.
std::vector<std::vector<int64_t>> levels_of(const FlameTree& tree);

int64_t largest_self(const FlameTree& tree);

// Pyroscope's own form, of the first side. Depth first, each node has its name, its self and its number of children.
std::string tree_bytes(const FlameTree& tree);

}  // namespace ingle::grafana
