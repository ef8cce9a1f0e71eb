#pragma once

#include <string_view>
#include <vector>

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

  // A stack's new nodes are added one after another, so most nodes directly follow their parent. Those are found by
  // looking there, and only the others, the branches, are indexed: at most one for each stack.
  NodeId child(NodeId parent, FrameId frame) {
    const uint32_t next = at(parent) + 1;
    if (next == nodes_.size()) {
      nodes_.push_back({parent, frame});
    } else if (nodes_[next].parent != parent || nodes_[next].frame != frame) {
      return branch(parent, frame);
    }
    return NodeId{next};
  }

  // Adds a node that is known to be new. Indexing waits for the next child(), so a tree that is only loaded and read
  // never pays for it.
  void append(const Node& node) { nodes_.push_back(node); }

  TreeSize size() const;
  CallTree snapshot() const;

 private:
  struct Branch {
    Node link;
    NodeId id{};
  };

  NodeId branch(NodeId parent, FrameId frame);
  void index_new_branches();

  AppendOnly<char> characters_;
  AppendOnly<size_t> string_bounds_;
  AppendOnly<Mapping> mappings_;
  AppendOnly<Frame> frames_;
  AppendOnly<Node> nodes_;
  IdIndex string_index_;
  IdIndex mapping_index_;
  IdIndex frame_index_;
  std::vector<Branch> branches_;
  IdIndex branch_index_;
  size_t indexed_nodes_ = 1;  // The branches among this many nodes are in branches_.
};

}  // namespace ingle
