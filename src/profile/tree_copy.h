// Carries stacks from one tree to another. Only what is asked for is visited, and each thing once.
#pragma once

#include <vector>

#include "profile/call_tree.h"
#include "profile/tree_builder.h"

namespace ingle {

// How much of a frame is kept. A frame with no symbol keeps its mapping and offset at every level.
enum class Detail {
  kAddresses,  // Everything.
  kLines,      // Function, file, start line, line and column.
  kFunctions,  // Function and file.
};

// Translates the frames of `source` into those of `target`. Both must outlive it.
class FrameCopier {
 public:
  FrameCopier(const CallTree& source, TreeBuilder& target, Detail detail);

  FrameId copy(FrameId id) {
    FrameId& known = frames_[at(id)];
    return known != FrameId{} ? known : known = copy_new(source_.frame(id));
  }
  MappingId copy(MappingId id);

 private:
  FrameId copy_new(Frame frame);
  StringId copy(StringId id);

  const CallTree& source_;
  TreeBuilder& target_;
  Detail detail_;
  std::vector<StringId> strings_;  // Here and in frames_, 0 means not yet copied.
  std::vector<FrameId> frames_;
};

// Gives each node of a tree an image, such as its id in another tree. The root's image is Image{0}.
template <class Image>
class NodeMap {
 public:
  explicit NodeMap(const CallTree& source) : source_(source), images_(source.size().nodes, kUnknown) {
    images_[at(kRoot)] = Image{0};
  }

  // `extend(parent's image, node)` makes the image of a node that has none yet. Parents come before their children.
  template <class Extend>
  Image map(NodeId node, Extend extend) {
    for (; images_[at(node)] == kUnknown; node = source_.node(node).parent) path_.push_back(node);
    Image image = images_[at(node)];
    for (; !path_.empty(); path_.pop_back()) image = images_[at(path_.back())] = extend(image, path_.back());
    return image;
  }

 private:
  static constexpr Image kUnknown{UINT32_MAX};

  const CallTree& source_;
  std::vector<Image> images_;
  std::vector<NodeId> path_;
};

}  // namespace ingle
