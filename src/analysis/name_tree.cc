#include "analysis/name_tree.h"

#include <fmt/core.h>

#include <utility>

#include "analysis/outermost.h"
#include "analysis/package.h"
#include "base/hash.h"
#include "base/id_index.h"
#include "symbols/place.h"

namespace ingle {
namespace {

constexpr uint32_t kUnknown = UINT32_MAX;

class Grower {
 public:
  Grower(const CallTree& source, Grouping grouping, size_t most_nodes, NameTree& out)
      : source_(source), grouping_(grouping), out_(out), frames_(source.size().frames), children_(most_nodes) {
    out_.nodes.reserve(most_nodes);
    next_siblings_.reserve(most_nodes);
    add({});
  }

  void prefetch(uint32_t parent) const { __builtin_prefetch(children_.data() + parent); }

  uint32_t child(uint32_t parent, FrameId frame) {
    const Named& named = name_of(frame);
    const uint32_t id = find_or_add({parent, named.name, frame, true});
    if (!named.inlined) out_.nodes[id].inlined = false;
    return id;
  }

 private:
  // Most nodes have a child or two, which a short list finds sooner than a hash table. Further children are hashed.
  static constexpr uint32_t kListedChildren = 12;

  // A bit for the name of each child tells at once that most new names are new, without a walk through the list.
  struct Children {
    uint64_t name_bits = 0;
    uint32_t first = 0;
    uint32_t listed = 0;
  };

  struct Named {
    uint32_t name = kUnknown;
    bool inlined = false;
  };

  uint32_t add(NameTree::Node node, uint32_t next_sibling = 0) {
    out_.nodes.push_back(node);
    next_siblings_.push_back(next_sibling);
    return static_cast<uint32_t>(next_siblings_.size() - 1);
  }

  uint32_t find_or_add(NameTree::Node node) {
    Children& children = children_[node.parent];
    const uint64_t bit = uint64_t{1} << node.name % 64;
    for (uint32_t id = (children.name_bits & bit) != 0 ? children.first : 0; id != 0; id = next_siblings_[id]) {
      if (out_.nodes[id].name == node.name) return id;
    }
    if (children.listed < kListedChildren) {
      children = {children.name_bits | bit, add(node, children.first), children.listed + 1};
      return children.first;
    }
    const uint32_t entry = node_index_.find_or_add(hash_words(node.parent, node.name), [&](uint32_t known) {
      return out_.nodes[hashed_[known]].parent == node.parent && out_.nodes[hashed_[known]].name == node.name;
    });
    if (entry == hashed_.size()) hashed_.push_back(add(node));
    return hashed_[entry];
  }

  const Named& name_of(FrameId frame) {
    Named& named = frames_[at(frame)];
    if (named.name != kUnknown) return named;
    std::string name = name_in(grouping_, source_, frame);
    named = {name_index_.find_or_add(hash_bytes(name), [&](uint32_t known) { return out_.names[known] == name; }),
             source_.frame(frame).inlined};
    if (named.name == out_.names.size()) out_.names.push_back(std::move(name));
    return named;
  }

  const CallTree& source_;
  Grouping grouping_;
  NameTree& out_;
  std::vector<Named> frames_;
  std::vector<Children> children_;
  std::vector<uint32_t> next_siblings_;
  IdIndex name_index_;
  IdIndex node_index_;
  std::vector<uint32_t> hashed_;  // The node of each entry of node_index_.
};

}  // namespace

std::string name_in(Grouping grouping, const CallTree& tree, FrameId id) {
  const Frame& frame = tree.frame(id);
  const std::string_view binary = tree.text(tree.mapping(frame.mapping).file);
  std::string function = tree.function_name(id);
  if (grouping == Grouping::kFunction) return function;
  // Folded stacks have their files in their names.
  const std::string file = frame.file != kEmptyString ? std::string(tree.text(frame.file)) : parse_place(function).file;
  switch (grouping) {
    case Grouping::kFunction:
      break;
    case Grouping::kLine:
      if (frame.line != 0) return fmt::format("{} {}:{}", function, file, frame.line);
      return frame.file == kEmptyString ? function : fmt::format("{} {}", function, file);
    case Grouping::kFile:
      return !file.empty() ? file : std::string(!binary.empty() ? binary : "(no file)");
    case Grouping::kPackage:
      const std::string_view package = package_of(function, file);
      return std::string(!package.empty()  ? package
                         : !binary.empty() ? binary.substr(binary.rfind('/') + 1)
                                           : "(no package)");
  }
  return function;
}

NameTree::NameTree(const Profile& profile, const Column& column, Grouping grouping)
    : node_of_sample(profile.samples.size()) {
  // First 1 for each node that is on a stack with a value, and then its node here.
  std::vector<uint32_t> images(profile.tree.size().nodes);
  for (size_t row = 0; row < profile.samples.size(); ++row) {
    if (!column.is_zero(row)) images[at(profile.samples[row].node)] = 1;
  }
  size_t used = 1;
  for (auto id = static_cast<uint32_t>(images.size() - 1); id > 0; --id) {
    images[at(profile.tree.node(NodeId{id}).parent)] |= images[id];
    used += images[id];
  }
  images[at(kRoot)] = 0;

  Grower grower(profile.tree, grouping, used, *this);
  const auto parent_ahead = [&](uint32_t id, uint32_t distance) {
    return at(profile.tree.node(NodeId{id + distance < images.size() ? id + distance : id}).parent);
  };
  for (uint32_t id = 1; id < images.size(); ++id) {
    const ingle::Node& node = profile.tree.node(NodeId{id});
    if (images[id] == 0) continue;
    // A parent may be anywhere in the tree, so its image, and then that one's children, are asked for ahead.
    __builtin_prefetch(&images[parent_ahead(id, 32)]);
    grower.prefetch(images[parent_ahead(id, 16)]);
    images[id] = grower.child(images[at(node.parent)], node.frame);
  }
  for (size_t row = 0; row < profile.samples.size(); ++row) {
    if (!column.is_zero(row)) node_of_sample[row] = images[at(profile.samples[row].node)];
  }
}

std::vector<bool> NameTree::outermost(const std::vector<uint32_t>& keys, size_t key_count) const {
  return outermost_nodes([this](uint32_t node) { return nodes[node].parent; }, keys, key_count);
}

std::vector<bool> NameTree::outermost() const {
  std::vector<uint32_t> keys(nodes.size());
  for (size_t node = 0; node < nodes.size(); ++node) keys[node] = nodes[node].name;
  return outermost(keys, names.size());
}

std::vector<FrameId> NameTree::frames_of_names() const {
  std::vector<FrameId> frames(names.size());
  for (size_t node = nodes.size() - 1; node > 0; --node) frames[nodes[node].name] = nodes[node].frame;
  return frames;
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
