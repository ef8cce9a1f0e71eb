#include "profile/tree_builder.h"

namespace ingle {

TreeBuilder::TreeBuilder() {
  string_bounds_.push_back(0);
  intern("");
  intern(Mapping{});
  intern(Frame{});
  append(Node{});
}

StringId TreeBuilder::intern(std::string_view text) {
  const uint32_t id = string_index_.find_or_add(hash_bytes(text), [&](uint32_t known) {
    const size_t begin = string_bounds_[known];
    return std::string_view(characters_.data() + begin, string_bounds_[known + 1] - begin) == text;
  });
  if (id == string_bounds_.size() - 1) {
    characters_.append(text);
    string_bounds_.push_back(characters_.size());
  }
  return StringId{id};
}

MappingId TreeBuilder::intern(const Mapping& mapping) {
  const uint64_t hash = hash_words(at(mapping.file), at(mapping.build_id), mapping.offset, mapping.size);
  const uint32_t id = mapping_index_.find_or_add(hash, [&](uint32_t known) {
    const Mapping& other = mappings_[known];
    return other.file == mapping.file && other.build_id == mapping.build_id && other.offset == mapping.offset &&
           other.size == mapping.size && other.symbols == mapping.symbols;
  });
  if (id == mappings_.size()) mappings_.push_back(mapping);
  return MappingId{id};
}

FrameId TreeBuilder::intern(const Frame& frame) {
  const uint64_t hash = hash_words(at(frame.name), at(frame.system_name), at(frame.file), at(frame.mapping),
                                   frame.offset, frame.start_line, frame.line, frame.column);
  const uint32_t id = frame_index_.find_or_add(hash, [&](uint32_t known) { return frames_[known] == frame; });
  if (id == frames_.size()) frames_.push_back(frame);
  return FrameId{id};
}

TreeSize TreeBuilder::size() const {
  return {string_index_.size(), mapping_index_.size(), frame_index_.size(), static_cast<uint32_t>(nodes_.size())};
}

CallTree TreeBuilder::snapshot() const {
  return {characters_.prefix(), string_bounds_.prefix(), mappings_.prefix(), frames_.prefix(), nodes_.prefix()};
}

NodeId TreeBuilder::branch(NodeId parent, FrameId frame) {
  if (indexed_nodes_ != nodes_.size()) index_new_branches();
  const uint32_t id = branch_index_.find_or_add(hash_words(at(parent), at(frame)), [&](uint32_t known) {
    return branches_[known].link.parent == parent && branches_[known].link.frame == frame;
  });
  if (id == branches_.size()) {
    branches_.push_back({{parent, frame}, static_cast<NodeId>(indexed_nodes_++)});
    nodes_.push_back({parent, frame});
  }
  return branches_[id].id;
}

void TreeBuilder::index_new_branches() {
  for (; indexed_nodes_ < nodes_.size(); ++indexed_nodes_) {
    const Node& node = nodes_[indexed_nodes_];
    if (at(node.parent) + 1 == indexed_nodes_) continue;
    branch_index_.add(hash_words(at(node.parent), at(node.frame)));
    branches_.push_back({node, static_cast<NodeId>(indexed_nodes_)});
  }
}

}  // namespace ingle
