#include "analysis/reshape.h"

#include <algorithm>
#include <optional>

#include "analysis/framework.h"
#include "base/hash.h"
#include "base/id_index.h"

namespace ingle {
namespace {

class Reshaper {
 public:
  Reshaper(NameTree& tree, const CallTree& frames, const Reshaping& how)
      : tree_(tree), frames_(frames), how_(how), frameworks_(how.fold_frameworks ? frames.size().frames : 0) {
    if (!how.root.empty()) root_ = std::find(tree.names.begin(), tree.names.end(), how.root) - tree.names.begin();
    index_.add(0);
  }

  void run() {
    std::vector<Image> images(tree_.nodes.size());
    images[0].counts = !root_;
    for (size_t node = 1; node < images.size(); ++node)
      images[node] = image_of(tree_.nodes[node], images[tree_.nodes[node].parent]);
    for (uint32_t& node : tree_.node_of_sample) node = images[node].counts ? images[node].node : 0;
    keep_used_nodes();
  }

 private:
  struct Image {
    uint32_t node = 0;
    bool counts = false;
    bool in_framework = false;
  };

  Image image_of(const NameTree::Node& node, Image above) {
    const bool is_root = root_ == node.name && !above.counts;
    if (root_ && !is_root && above.counts == how_.inverted) return above;
    const bool framework = how_.fold_frameworks && in_framework(node.frame);
    Image image{above.node, above.counts || is_root, framework && !is_root};
    if (framework && above.in_framework && !is_root) {
      nodes_[image.node].folded = true;
    } else if (const uint32_t earlier = how_.fold_recursion ? frame_named(node.name, above.node) : 0; earlier != 0) {
      nodes_[image.node = earlier].folded = true;
    } else {
      image.node = child(above.node, node);
    }
    return image;
  }

  bool in_framework(FrameId frame) {
    std::optional<bool>& known = frameworks_[at(frame)];
    if (!known) known = is_framework(frames_, frame);
    return *known;
  }

  // On the stack that ends at `node`, or 0.
  uint32_t frame_named(uint32_t name, uint32_t node) const {
    while (node != 0 && nodes_[node].name != name) node = nodes_[node].parent;
    return node;
  }

  uint32_t child(uint32_t parent, const NameTree::Node& like) {
    const uint32_t id = index_.find_or_add(hash_words(parent, like.name), [&](uint32_t known) {
      return known != 0 && nodes_[known].parent == parent && nodes_[known].name == like.name;
    });
    if (id == nodes_.size()) nodes_.push_back({parent, like.name, like.frame, true});
    nodes_[id].inlined &= like.inlined;
    return id;
  }

  void keep_used_nodes() {
    std::vector<uint32_t> ids(nodes_.size());  // First 1 for each that is on a stack, and then its new id.
    for (const uint32_t node : tree_.node_of_sample) ids[node] = 1;
    for (size_t node = nodes_.size() - 1; node > 0; --node) ids[nodes_[node].parent] |= ids[node];
    ids[0] = 0;
    tree_.nodes.resize(1);
    for (size_t node = 1; node < nodes_.size(); ++node) {
      if (ids[node] == 0) continue;
      ids[node] = static_cast<uint32_t>(tree_.nodes.size());
      tree_.nodes.emplace_back(nodes_[node]).parent = ids[nodes_[node].parent];
    }
    for (uint32_t& node : tree_.node_of_sample) node = ids[node];
  }

  NameTree& tree_;
  const CallTree& frames_;
  const Reshaping& how_;
  std::optional<size_t> root_;  // Its name's index, or one past the last if no frame has it.
  std::vector<std::optional<bool>> frameworks_;
  std::vector<NameTree::Node> nodes_ = {{}};
  IdIndex index_;
};

}  // namespace

NameTree reshaped(NameTree tree, const CallTree& frames, const Reshaping& how) {
  if (how.fold_recursion || how.fold_frameworks || !how.root.empty()) Reshaper(tree, frames, how).run();
  return tree;
}

}  // namespace ingle
