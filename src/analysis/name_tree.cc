#include "analysis/name_tree.h"

#include <fmt/core.h>

#include <utility>

#include "analysis/name_grower.h"
#include "analysis/outermost.h"
#include "analysis/package.h"
#include "symbols/place.h"

namespace ingle {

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

  NameGrower grower(profile.tree, grouping, used, *this);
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
