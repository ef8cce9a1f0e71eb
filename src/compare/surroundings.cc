#include "compare/surroundings.h"

#include <algorithm>
#include <utility>

namespace ingle {
namespace {

constexpr int kAncestors = 6;
// Frames further than this from a stack's leaf learn nothing from it. That keeps deep recursion from costing its
// square.
constexpr int kFarthestFromLeaf = 256;

// Entries are added as they come, and finish() merges them.
void add(Spread& spread, uint32_t key, double weight) {
  if (!spread.empty() && spread.back().first == key) {
    spread.back().second += static_cast<float>(weight);
  } else {
    spread.emplace_back(key, static_cast<float>(weight));
  }
}

void finish(Spread& spread, double whole) {
  std::sort(spread.begin(), spread.end());
  Spread merged;
  for (const auto& [key, weight] : spread) add(merged, key, weight / whole);
  spread = std::move(merged);
}

// How much of `callers` is among the other's ancestors.
double among_ancestors(const Surroundings& one, const Surroundings& other) {
  return overlap(one.callers, other.ancestors);
}

}  // namespace

double overlap(const Spread& a, const Spread& b) {
  double shared = 0;
  for (auto x = a.begin(), y = b.begin(); x != a.end() && y != b.end();) {
    if (x->first == y->first) shared += std::min(x->second, y->second);
    const uint32_t key = std::min(x->first, y->first);
    x += x->first == key ? 1 : 0;
    y += y->first == key ? 1 : 0;
  }
  return std::min(shared, 1.0);
}

double Surroundings::known_below() const {
  return leaves.empty() ? 0 : leaves.back().first == kNoSite ? 1 - leaves.back().second : 1;
}

std::vector<Surroundings> survey(const SiteTree& tree, const std::vector<uint32_t>& subjects, size_t subject_count,
                                 const std::vector<uint32_t>& landmarks) {
  const auto& nodes = tree.nodes;
  const auto landmark_at = [&](uint32_t node) { return node == 0 ? kNoSite : landmarks[nodes[node].site]; };
  std::vector<uint32_t> landmark_above(nodes.size());  // Its node, or the root.
  std::vector<uint8_t> under_subject(nodes.size());
  for (uint32_t node = 1; node < nodes.size(); ++node) {
    const uint32_t parent = nodes[node].parent;
    landmark_above[node] = landmark_at(parent) != kNoSite ? parent : landmark_above[parent];
    under_subject[node] = under_subject[parent] | (subjects[nodes[node].site] != kNoSite ? 1 : 0);
  }

  std::vector<Surroundings> all(subject_count);
  std::vector<double> wholes(subject_count);
  std::vector<double> at_node(nodes.size());  // What the subject at each node has been given.
  std::vector<uint32_t> last_leaf(subject_count);
  for (uint32_t leaf = 1; leaf < nodes.size(); ++leaf) {
    const double weight = nodes[leaf].self;
    uint32_t deepest = kNoSite;
    uint32_t nearest = kNoSite;
    uint32_t node = weight == 0 ? 0 : leaf;
    for (int steps = 0; under_subject[node] != 0 && steps < kFarthestFromLeaf; ++steps, node = nodes[node].parent) {
      const uint32_t subject = subjects[nodes[node].site];
      if (subject != kNoSite && std::exchange(last_leaf[subject], leaf) != leaf) {
        add(all[subject].callees, nearest, weight);
        add(all[subject].leaves, deepest, weight);
        all[subject].self += node == leaf ? weight : 0;
        wholes[subject] += weight;
        at_node[node] += weight;
      }
      if (landmark_at(node) != kNoSite) nearest = landmark_at(node);
      if (deepest == kNoSite) deepest = nearest;
    }
  }

  for (uint32_t node = 1; node < nodes.size(); ++node) {
    if (at_node[node] == 0) continue;
    Surroundings& around = all[subjects[nodes[node].site]];
    add(around.callers, landmark_at(landmark_above[node]), at_node[node]);
    uint32_t above = landmark_above[node];
    for (int count = 0; count < kAncestors && above != 0; ++count, above = landmark_above[above])
      add(around.ancestors, landmark_at(above), at_node[node]);
  }
  for (size_t subject = 0; subject < subject_count; ++subject) {
    Surroundings& around = all[subject];
    if (wholes[subject] == 0) continue;
    for (Spread* spread : {&around.callers, &around.ancestors, &around.callees, &around.leaves})
      finish(*spread, wholes[subject]);
    around.self /= wholes[subject];
  }
  return all;
}

Likeness Likeness::of(const Surroundings& a, const Surroundings& b, double ratio) {
  // A caller that has moved up by a few frames, as when a loop becomes a callback, counts for a little less.
  constexpr double kFurtherUp = 0.75;
  const double further = kFurtherUp * std::max(among_ancestors(a, b), among_ancestors(b, a));
  return {.callers = std::max(overlap(a.callers, b.callers), further),
          .callees = (overlap(a.callees, b.callees) + overlap(a.leaves, b.leaves)) / 2,
          .weight = std::min(ratio, 1 / ratio),
          .known = std::min(a.known_below(), b.known_below())};
}

}  // namespace ingle
