#pragma once

#include <string_view>

#include "base/hash.h"
#include "base/id_index.h"
#include "profile/call_tree.h"

namespace ingle {

// Grows a CallTree. Each intern() returns the id of an equal item, and adds one if there is none.
// Ids that are passed in must come from this builder. Not thread-safe, but snapshots may be read on any thread.
class TreeBuilder {
 public:
  TreeBuilder();

  StringId intern(std::string_view text);
  MappingId intern(const Mapping& mapping);
  FrameId intern(const Frame& frame);

  NodeId child(NodeId parent, FrameId frame) {
    if (node_index_.size() != nodes_.size()) index_appended_nodes();
    const uint32_t id = node_index_.find_or_add(hash_words(at(parent), at(frame)), [&](uint32_t known) {
      return nodes_[known].parent == parent && nodes_[known].frame == frame && known != at(kRoot);
    });
    if (id == nodes_.size()) nodes_.push_back({parent, frame});
    return NodeId{id};
  }

  // Adds a node that is known to be new. Indexing waits for the next child(), so a tree that is only loaded and read
  // never pays for it.
  void append(const Node& node) { nodes_.push_back(node); }

  TreeSize size() const;
  CallTree snapshot() const;

 private:
  void index_appended_nodes();

  AppendOnly<char> characters_;
  AppendOnly<size_t> string_bounds_;
  AppendOnly<Mapping> mappings_;
  AppendOnly<Frame> frames_;
  AppendOnly<Node> nodes_;
  IdIndex string_index_;
  IdIndex mapping_index_;
  IdIndex frame_index_;
  IdIndex node_index_;
};

}  // namespace ingle
