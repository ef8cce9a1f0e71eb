#include "analysis/name_tree.h"

#include <utility>

#include "base/hash.h"
#include "base/id_index.h"
#include "profile/tree_copy.h"

namespace ingle {
namespace {

constexpr uint32_t kUnknown = UINT32_MAX;

class Grower {
 public:
  Grower(const CallTree& source, NameTree& out)
      : source_(source), out_(out), name_of_frame_(source.size().frames, kUnknown) {
    out_.nodes.emplace_back();
    node_index_.add(0);
  }

  uint32_t child(uint32_t parent, FrameId frame) {
    const uint32_t name = name_of(frame);
    const uint32_t id = node_index_.find_or_add(hash_words(parent, name), [&](uint32_t known) {
      return known != 0 && out_.nodes[known].parent == parent && out_.nodes[known].name == name;
    });
    if (id == out_.nodes.size()) out_.nodes.push_back({parent, name, true});
    if (!source_.frame(frame).inlined) out_.nodes[id].inlined = false;
    return id;
  }

 private:
  uint32_t name_of(FrameId frame) {
    uint32_t& id = name_of_frame_[at(frame)];
    if (id != kUnknown) return id;
    std::string name = source_.function_name(frame);
    id = name_index_.find_or_add(hash_bytes(name), [&](uint32_t known) { return out_.names[known] == name; });
    if (id == out_.names.size()) out_.names.push_back(std::move(name));
    return id;
  }

  const CallTree& source_;
  NameTree& out_;
  std::vector<uint32_t> name_of_frame_;
  IdIndex name_index_;
  IdIndex node_index_;
};

}  // namespace

NameTree::NameTree(const Profile& profile, const Column& column) : node_of_sample(profile.samples.size()) {
  Grower grower(profile.tree, *this);
  NodeMap<uint32_t> map(profile.tree);
  const auto extend = [&](uint32_t parent, NodeId node) { return grower.child(parent, profile.tree.node(node).frame); };
  for (size_t row = 0; row < profile.samples.size(); ++row) {
    if (!column.is_zero(row)) node_of_sample[row] = map.map(profile.samples[row].node, extend);
  }
}

std::vector<uint32_t> NameTree::depth_first(const std::vector<uint32_t>& chosen) const {
  // 0 ends both lists, since the root is nobody's child.
  std::vector<uint32_t> first_child(nodes.size());
  std::vector<uint32_t> next_sibling(nodes.size());
  for (auto node = chosen.rbegin(); node != chosen.rend(); ++node) {
    if (*node != 0) next_sibling[*node] = std::exchange(first_child[nodes[*node].parent], *node);
  }
  std::vector<uint32_t> order = {0};
  order.reserve(chosen.size());
  for (uint32_t node = first_child[0]; node != 0;) {
    order.push_back(node);
    if (first_child[node] != 0) {
      node = first_child[node];
      continue;
    }
    while (node != 0 && next_sibling[node] == 0) node = nodes[node].parent;
    node = next_sibling[node];
  }
  return order;
}

}  // namespace ingle
