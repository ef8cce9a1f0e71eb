#pragma once

#include <string>
#include <vector>

#include "analysis/name_tree.h"
#include "base/hash.h"
#include "base/id_index.h"

namespace ingle {

// Adds the nodes of a NameTree. `most_nodes` counts the root.
class NameGrower {
 public:
  NameGrower(const CallTree& source, Grouping grouping, size_t most_nodes, NameTree& out)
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

  // As child(), but 0 if there is none yet.
  uint32_t known_child(uint32_t parent, FrameId frame) {
    const Named& named = name_of(frame);
    uint32_t id = listed_child(parent, named.name);
    if (id == 0 && children_[parent].listed == kListedChildren) id = hashed_entry(parent, named.name).node;
    if (id != 0 && !named.inlined) out_.nodes[id].inlined = false;
    return id;
  }

 private:
  static constexpr uint32_t kUnknown = UINT32_MAX;
  // Most nodes have a child or two, which a short list finds sooner than a hash table. Further children are hashed.
  static constexpr uint32_t kListedChildren = 12;

  // A bit for the name of each child tells at once that most new names are new, without a walk through the list.
  struct Children {
    uint64_t name_bits = 0;
    uint32_t first = 0;
    uint32_t listed = 0;
  };

  struct Hashed {
    uint32_t parent = 0;
    uint32_t name = 0;
    uint32_t node = 0;  // 0 if it was only looked for.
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

  static uint64_t bit_of(uint32_t name) { return uint64_t{1} << name % 64; }

  uint32_t listed_child(uint32_t parent, uint32_t name) const {
    const Children& children = children_[parent];
    uint32_t id = (children.name_bits & bit_of(name)) != 0 ? children.first : 0;
    while (id != 0 && out_.nodes[id].name != name) id = next_siblings_[id];
    return id;
  }

  Hashed& hashed_entry(uint32_t parent, uint32_t name) {
    const uint32_t entry = node_index_.find_or_add(hash_words(parent, name), [&](uint32_t known) {
      return hashed_[known].parent == parent && hashed_[known].name == name;
    });
    return entry == hashed_.size() ? hashed_.emplace_back(Hashed{parent, name}) : hashed_[entry];
  }

  uint32_t find_or_add(NameTree::Node node) {
    if (const uint32_t id = listed_child(node.parent, node.name)) return id;
    Children& children = children_[node.parent];
    if (children.listed < kListedChildren) {
      children = {children.name_bits | bit_of(node.name), add(node, children.first), children.listed + 1};
      return children.first;
    }
    Hashed& entry = hashed_entry(node.parent, node.name);
    return entry.node != 0 ? entry.node : entry.node = add(node);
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
  std::vector<Hashed> hashed_;  // The entries of node_index_.
};

}  // namespace ingle
