// web/src/file/invert.ts does the same for a file in the browser.
#include "analysis/invert.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <tuple>
#include <utility>

namespace ingle {
namespace {

constexpr size_t kMostBoxes = size_t{1} << 20;

// Grows the result from its root, widest node first.
template <class V>
class Inverter {
 public:
  explicit Inverter(NameTree&& tree) : out_{.tree = std::move(tree)}, source_(std::move(out_.tree.nodes)) {
    out_.tree.nodes.clear();
  }

  PrunedTree<V> run(const std::vector<V>& self, const std::vector<double>& base, const Pruning& wanted) && {
    Candidate root;
    for (uint32_t node = 0; node < self.size(); ++node) {
      if (self[node] == 0) continue;
      root.strands.push_back(
          {node, source_[node].name, self[node], std::abs(self[node]), base.empty() ? 0 : base[node]});
      root.total += self[node];
      root.base += root.strands.back().base;
    }
    add(std::move(root));
    if (!wanted.zoom.empty()) grow(std::min(wanted.around, kMostBoxes));
    const std::optional<uint32_t> zoomed = follow(wanted.zoom);
    keep_candidates_below(zoomed, wanted.around != 0);
    grow(wanted.max_boxes == 0 ? kMostBoxes : std::min(wanted.max_boxes - 1, kMostBoxes));
    out_.omitted += candidates_.size();
    out_.kept.resize(out_.self.size());
    std::iota(out_.kept.begin(), out_.kept.end(), 0);
    return std::move(out_);
  }

 private:
  // Samples whose next frame, on the way from their leaf to their root, is one node of the source.
  struct Strand {
    uint32_t node = 0;
    uint32_t name = 0;
    V value{};
    V width{};
    double base = 0;
  };

  struct Candidate {
    NameTree::Node node;
    V total{};
    V width{};
    double base = 0;
    std::vector<Strand> strands;

    bool operator<(const Candidate& other) const { return width < other.width; }
  };

  uint32_t add(Candidate added) {
    const auto id = static_cast<uint32_t>(out_.self.size());
    out_.tree.nodes.push_back(added.node);
    out_.total.push_back(added.total);
    out_.base_total.push_back(added.base);
    V& self = out_.self.emplace_back();
    double& base_self = out_.base_self.emplace_back();
    std::erase_if(added.strands, [&](const Strand& strand) {
      if (strand.node != 0) return false;
      self += strand.value;
      base_self += strand.base;
      return true;
    });
    std::sort(added.strands.begin(), added.strands.end(),
              [](const Strand& a, const Strand& b) { return std::tie(a.name, a.node) < std::tie(b.name, b.node); });
    for (std::span<const Strand> rest = added.strands; !rest.empty();) {
      const auto end = std::find_if(rest.begin(), rest.end(), [&](const Strand& s) { return s.name != rest[0].name; });
      candidates_.push_back(candidate_of(id, {rest.begin(), end}));
      std::push_heap(candidates_.begin(), candidates_.end());
      rest = {end, rest.end()};
    }
    return id;
  }

  // The strands are of one name, and sorted by node. Those of one node go on as one.
  Candidate candidate_of(uint32_t parent, std::span<const Strand> strands) const {
    Candidate candidate{{parent, strands[0].name, source_[strands[0].node].frame, true}};
    uint32_t last = 0;
    for (const Strand& strand : strands) {
      const NameTree::Node& node = source_[strand.node];
      if (std::exchange(last, strand.node) != strand.node)
        candidate.strands.push_back({node.parent, source_[node.parent].name});
      candidate.strands.back().value += strand.value;
      candidate.strands.back().width += strand.width;
      candidate.strands.back().base += strand.base;
      candidate.base += strand.base;
      candidate.total += strand.value;
      candidate.width += strand.width;
      candidate.node.inlined &= node.inlined;
      candidate.node.folded |= node.folded;
    }
    return candidate;
  }

  void grow(size_t count) {
    for (; count > 0 && !candidates_.empty(); --count) {
      std::pop_heap(candidates_.begin(), candidates_.end());
      Candidate widest = std::move(candidates_.back());
      candidates_.pop_back();
      add(std::move(widest));
    }
  }

  // Makes the nodes of the path, as far as they exist, and returns the last if all do.
  std::optional<uint32_t> follow(const std::vector<std::string>& path) {
    uint32_t last = 0;
    for (const std::string& name : path) {
      const auto is_next = [&](const NameTree::Node& n) { return n.parent == last && out_.tree.names[n.name] == name; };
      const auto& nodes = out_.tree.nodes;
      if (const auto made = std::find_if(nodes.begin() + last + 1, nodes.end(), is_next); made != nodes.end()) {
        last = static_cast<uint32_t>(made - nodes.begin());
        continue;
      }
      const auto found =
          std::find_if(candidates_.begin(), candidates_.end(), [&](const Candidate& c) { return is_next(c.node); });
      if (found == candidates_.end()) return {};
      Candidate next = std::move(*found);
      candidates_.erase(found);
      std::make_heap(candidates_.begin(), candidates_.end());
      last = add(std::move(next));
    }
    return last;
  }

  void keep_candidates_below(std::optional<uint32_t> top, bool count_others) {
    std::vector<bool> below(out_.tree.nodes.size());
    for (size_t node = 0; node < below.size(); ++node) below[node] = node == top || below[out_.tree.nodes[node].parent];
    const size_t others = std::erase_if(candidates_, [&](const Candidate& c) { return !below[c.node.parent]; });
    std::make_heap(candidates_.begin(), candidates_.end());
    if (count_others) out_.omitted += others;
  }

  PrunedTree<V> out_;
  std::vector<NameTree::Node> source_;
  std::vector<Candidate> candidates_;  // A heap.
};

}  // namespace

template <class V>
PrunedTree<V> inverted(NameTree tree, const std::vector<V>& self, const std::vector<double>& base,
                       const Pruning& wanted) {
  return Inverter<V>(std::move(tree)).run(self, base, wanted);
}

template PrunedTree<int64_t> inverted(NameTree, const std::vector<int64_t>&, const std::vector<double>&,
                                      const Pruning&);
template PrunedTree<double> inverted(NameTree, const std::vector<double>&, const std::vector<double>&, const Pruning&);

}  // namespace ingle
