// The stacks of a service by hour and build, over a tree that leaves out the insides of libraries.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/id_index.h"
#include "compare/changes/source.h"

namespace ingle::changes {

struct Function {
  std::string name;
  std::string file;
  bool in_library = false;
  bool hides_callees = false;  // Its own cost holds that of the library code below it.
};

// A prefix tree of functions. Node 0 is the root, and a parent comes before its children.
class FunctionTree {
 public:
  struct Node {
    uint32_t parent = 0;
    uint32_t function = 0;
  };

  FunctionTree() : nodes_(1) { index_.add(0); }

  uint32_t child(uint32_t parent, uint32_t function);
  uint32_t size() const { return static_cast<uint32_t>(nodes_.size()); }
  const Node& operator[](size_t node) const { return nodes_[node]; }

  // From each node's own value to that of its subtree.
  void add_up(std::vector<double>& values) const;

 private:
  std::vector<Node> nodes_;
  IdIndex index_;
};

// Carries stored nodes over to one FunctionTree. What a library does it does for its caller, so of a large tree only
// the program's own functions are kept, and the library functions that they call.
class StackFolder {
 public:
  // Calls `take(node, value)` for each of its values above 0.
  template <class Take>
  void fold(const StackBatch& batch, Take take) {
    Source& source = source_of(batch);
    for (size_t i = 0; i < batch.nodes.size(); ++i) {
      if (!(batch.values[i] > 0)) continue;
      const uint32_t known = source.images[at(batch.nodes[i])];
      take(known != kUnknown ? known : map(batch.tree, batch.nodes[i], source), batch.values[i]);
    }
  }

  const FunctionTree& tree() const { return tree_; }
  const std::vector<Function>& functions() const { return functions_; }  // The first is the root's.
  uint64_t memory_bytes() const;

 private:
  static constexpr uint32_t kUnknown = UINT32_MAX;

  struct Source {
    std::vector<uint32_t> images = {0};  // By node.
    std::vector<uint32_t> functions;     // By frame. 0 for one that is left out.
  };

  Source& source_of(const StackBatch& batch);
  uint32_t map(const CallTree& tree, NodeId node, Source& source);
  uint32_t function_of(const CallTree& tree, FrameId frame);

  FunctionTree tree_;
  std::vector<Function> functions_ = {{}};
  std::unordered_map<std::string, uint32_t> by_name_;
  std::map<uint64_t, Source> sources_;
  std::optional<bool> keeps_libraries_;
  std::vector<NodeId> path_;
};

// The stacks of one hour and build, and in a small fleet, of one process.
struct Cell {
  struct Entry {
    uint32_t node = 0;
    float value = 0;
  };

  Nanos hour = 0;
  uint32_t build = 0;
  uint32_t process = 0;
  std::vector<Entry> entries;  // A node may have several.
};

struct HourlyStacks {
  FunctionTree tree;
  std::vector<Cell> cells;   // By hour, and then by build.
  std::vector<Nanos> hours;  // Those that have a value.
  bool by_process = false;
  double sample_value = 1;
  bool is_sampled = false;  // Otherwise `sample_value` is only a unit to count in.

  size_t index_of(Nanos hour) const;  // Of the first of `hours` that is not earlier.
  uint64_t memory_bytes() const;
};

Result<HourlyStacks> read_hourly_stacks(const ServiceFacts& facts, TimeRange hours, StackSource& source,
                                        StackFolder& folder);

}  // namespace ingle::changes
