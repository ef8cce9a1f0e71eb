#include "analysis/wide_part.h"

#include <algorithm>
#include <functional>

#include "analysis/name_grower.h"

namespace ingle {
namespace {

constexpr size_t kFewestNodes = 1 << 16;
// It takes about this many times the nodes that are asked for, and estimates their least width from every so many.
constexpr size_t kMargin = 3;
constexpr size_t kFewestTaken = 1 << 12;
constexpr size_t kStride = 31;
constexpr uint32_t kLeftOut = UINT32_MAX;

// Lines and addresses spread one function over many frames, each of which could be narrow.
bool splits_functions(const CallTree& tree) {
  for (uint32_t id = 0; id < tree.size().frames; ++id) {
    const Frame& frame = tree.frame(FrameId{id});
    if (frame.line != 0 || (frame.has_symbol() && frame.offset != 0)) return true;
  }
  return false;
}

template <class V>
V least_of_widest(const std::vector<V>& totals, size_t count) {
  std::vector<V> some;
  some.reserve(totals.size() / kStride + 1);
  for (size_t node = 0; node < totals.size(); node += kStride) some.push_back(totals[node]);
  const auto place = some.begin() + static_cast<ptrdiff_t>(count / kStride);
  std::nth_element(some.begin(), place, some.end(), std::greater());
  return *place;
}

// By node of the source: its node in `out`, or kLeftOut. A narrow one has a node if a wide one has the same names.
template <class V>
std::vector<uint32_t> grow(const CallTree& source, const std::vector<V>& totals, V least, PrunedTree<V>& out) {
  const auto wide = std::count_if(totals.begin(), totals.end(), [&](V total) { return total >= least; });
  NameGrower grower(source, Grouping::kFunction, wide, out.tree);
  std::vector<uint32_t> images(totals.size(), kLeftOut);
  images[0] = 0;
  for (uint32_t id = 1; id < images.size(); ++id) {
    const Node& node = source.node(NodeId{id});
    if (totals[id] >= least) images[id] = grower.child(images[at(node.parent)], node.frame);
  }
  for (uint32_t id = 1; id < images.size(); ++id) {
    if (totals[id] >= least || totals[id] == 0) continue;
    const Node& node = source.node(NodeId{id});
    const uint32_t parent = images[at(node.parent)];
    const uint32_t image = parent == kLeftOut ? 0 : grower.known_child(parent, node.frame);
    image != 0 ? void(images[id] = image) : void(++out.omitted);
  }
  return images;
}

}  // namespace

template <class V>
std::optional<PrunedTree<V>> wide_part(const Profile& profile, const std::vector<V>& values, size_t count) {
  const CallTree& source = profile.tree;
  const size_t taken = std::max(kMargin * std::min<size_t>(count, UINT32_MAX), kFewestTaken);
  if (count == 0 || source.size().nodes < std::max(kFewestNodes, 2 * taken) || splits_functions(source) ||
      std::any_of(values.begin(), values.end(), [](V value) { return value < 0; }))
    return {};
  std::vector<V> totals(source.size().nodes);
  for (size_t row = 0; row < values.size(); ++row) totals[at(profile.samples[row].node)] += values[row];
  for (auto id = static_cast<uint32_t>(totals.size() - 1); id > 0; --id)
    totals[at(source.node(NodeId{id}).parent)] += totals[id];
  const V least = least_of_widest(totals, taken);
  if (least == 0) return {};

  PrunedTree<V> out;
  const std::vector<uint32_t> images = grow(source, totals, least, out);
  out.self.resize(out.tree.nodes.size());
  out.total.resize(out.tree.nodes.size());
  for (size_t id = 0; id < images.size(); ++id) {
    if (images[id] != kLeftOut) out.total[images[id]] += totals[id];
  }
  for (size_t row = 0; row < values.size(); ++row) {
    if (const uint32_t image = images[at(profile.samples[row].node)]; image != kLeftOut) out.self[image] += values[row];
  }
  return out;
}

template std::optional<PrunedTree<int64_t>> wide_part(const Profile&, const std::vector<int64_t>&, size_t);
template std::optional<PrunedTree<double>> wide_part(const Profile&, const std::vector<double>&, size_t);

}  // namespace ingle
