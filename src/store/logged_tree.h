#pragma once

#include <cstdint>

#include "base/result.h"
#include "profile/model_bytes.h"
#include "store/catalog.h"
#include "store/known_stacks.h"

namespace ingle {

// A copy in memory of one tree of the catalog. It may lag behind the log, and catches up from its tail.
// It is ahead of the log only inside a transaction; if that fails, the copy must be thrown away. Not thread-safe.
class LoggedTree {
 public:
  explicit LoggedTree(TreeId id);

  TreeBuilder& builder() { return builder_; }

  // In a line tree, the function node of each node: whoever adds a node to the builder adds its entry here.
  // In a function tree there is the root's entry only.
  AppendOnly<NodeId>& function_nodes() { return function_nodes_; }

  KnownStacks& known_stacks() { return known_stacks_; }

  // Whether each node of this line tree has a function node, in a function tree of that size.
  bool fits(TreeSize functions) const {
    return function_nodes_.size() == builder_.size().nodes && at(highest_function_node_) < functions.nodes;
  }

  // An estimate, with the indexes that adding to it takes.
  uint64_t memory_bytes() const;

  // After a failure the copy must be thrown away.
  Status catch_up(CatalogReader& catalog);

  // Writes what was added since the last call or catch_up() as one segment, if anything was.
  Status save(CatalogWriter& writer);

 private:
  // A point in the log.
  struct Mark {
    uint64_t segments = 0;
    TreeSize size = kEmptyTree;
  };

  Status apply(const SegmentRow& row);
  void advance(const SegmentRow& row);

  TreeId id_;
  TreeBuilder builder_;
  AppendOnly<NodeId> function_nodes_;
  KnownStacks known_stacks_;
  NodeId highest_function_node_ = kRoot;  // Among the nodes up to `logged_`.
  Mark logged_;                           // What the builder holds of the log.
  Mark joined_;                           // The end of the last row that stands for several segments.
};

}  // namespace ingle
