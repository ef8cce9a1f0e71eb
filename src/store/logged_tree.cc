// docs/storage.md describes the bytes of a segment.
#include "store/logged_tree.h"

#include <fmt/core.h>

#include "base/block.h"
#include "store/records.h"

namespace ingle {
namespace {

enum FrameFlags : uint8_t { kInlined = 1, kFolded = 2, kFlagLimit = 4 };

void append_varints(std::string& out, std::initializer_list<uint64_t> values) {
  for (const uint64_t value : values) append_varint(out, value);
}

// Everything that `tree` gained after it had the size `from`, but for the nodes.
void append_symbols(std::string& out, const CallTree& tree, TreeSize from) {
  const TreeSize to = tree.size();
  append_varint(out, to.strings - from.strings);
  for (uint32_t id = from.strings; id < to.strings; ++id) append_sized_bytes(out, tree.text(StringId{id}));
  append_varint(out, to.mappings - from.mappings);
  for (uint32_t id = from.mappings; id < to.mappings; ++id) {
    const Mapping& m = tree.mapping(MappingId{id});
    append_varints(out, {at(m.file), at(m.build_id), m.offset, m.size, m.start, m.symbols});
  }
  append_varint(out, to.frames - from.frames);
  for (uint32_t id = from.frames; id < to.frames; ++id) {
    const Frame& f = tree.frame(FrameId{id});
    const uint64_t flags = (f.inlined ? kInlined : 0) | (f.folded ? kFolded : 0);
    append_varints(out, {at(f.name), at(f.system_name), at(f.file), at(f.mapping), f.offset, zigzag(f.start_line),
                         zigzag(f.line), zigzag(f.column), flags});
  }
}

// Three lists, not one of triples: like values side by side compress better.
void append_nodes(std::string& out, const CallTree& tree, uint32_t from, const AppendOnly<NodeId>& function_nodes) {
  const uint32_t to = tree.size().nodes;
  append_varint(out, to - from);
  for (uint32_t id = from; id < to; ++id) append_varint(out, id - at(tree.node(NodeId{id}).parent) - 1);
  for (uint32_t id = from; id < to; ++id) append_varint(out, at(tree.node(NodeId{id}).frame));
  for (uint32_t id = from; id < function_nodes.size(); ++id) {
    append_varint(out, zigzag(int64_t{at(function_nodes[id])} - at(function_nodes[id - 1])));
  }
}

// Reads a list of items. Each must be new to the tree, or it would not get the id that it was stored under.
template <class Read>
void read_items(Cursor& in, TreeBuilder& tree, uint32_t next_id, Read read) {
  for (size_t count = in.count(); count > 0 && !in.failed(); --count) {
    if (at(tree.intern(read())) != next_id++) in.give_up();
  }
}

void read_symbols(Cursor& in, TreeBuilder& tree) {
  const auto text = [&] { return static_cast<StringId>(in.varint_below(tree.size().strings)); };
  read_items(in, tree, tree.size().strings, [&] { return in.sized_bytes(); });
  read_items(in, tree, tree.size().mappings, [&] {
    return Mapping{text(), text(), in.varint(), in.varint(), in.varint(), static_cast<uint8_t>(in.varint())};
  });
  read_items(in, tree, tree.size().frames, [&] {
    Frame frame{text(), text(), text(), static_cast<MappingId>(in.varint_below(tree.size().mappings))};
    frame.offset = in.varint();
    frame.start_line = in.signed_varint();
    frame.line = in.signed_varint();
    frame.column = in.signed_varint();
    const uint64_t flags = in.varint_below(kFlagLimit);
    frame.inlined = (flags & kInlined) != 0;
    frame.folded = (flags & kFolded) != 0;
    return frame;
  });
}

void read_nodes(Cursor& in, TreeBuilder& tree, AppendOnly<NodeId>& function_nodes) {
  const TreeSize size = tree.size();
  std::vector<NodeId> parents(in.count());
  for (size_t i = 0; i < parents.size(); ++i) {
    const uint64_t id = size.nodes + i;
    parents[i] = static_cast<NodeId>(id - 1 - in.varint_below(id));
  }
  for (const NodeId parent : parents) tree.append({parent, static_cast<FrameId>(in.varint_below(size.frames))});
  for (size_t count = in.at_end() ? 0 : parents.size(); count > 0; --count) {
    const uint64_t last = at(function_nodes[function_nodes.size() - 1]);
    function_nodes.push_back(static_cast<NodeId>(last + in.signed_varint()));
  }
}

}  // namespace

LoggedTree::LoggedTree(TreeId id) : id_(id), logged_(builder_.size()) { function_nodes_.push_back(kRoot); }

Status LoggedTree::catch_up(TreeLog& log) {
  return log.read_segments(id_, segments_, [this](std::string_view segment) { return apply(segment); });
}

Status LoggedTree::save(CatalogWriter& writer) {
  if (builder_.size() == logged_) return {};
  const CallTree tree = builder_.snapshot();
  std::string content;
  append_symbols(content, tree, logged_);
  append_nodes(content, tree, logged_.nodes, function_nodes_);
  std::string segment;
  append_block(segment, content);
  logged_ = builder_.size();
  return writer.append_segment(id_, segments_++, segment);
}

Status LoggedTree::apply(std::string_view segment) {
  std::string buffer;
  Cursor block(segment);
  Cursor in(read_block(block, buffer));
  read_symbols(in, builder_);
  read_nodes(in, builder_, function_nodes_);
  if (in.failed() || !in.at_end() || !block.at_end()) {
    return damaged(fmt::format("segment {} of tree {}", segments_, static_cast<int64_t>(id_)));
  }
  for (size_t id = logged_.nodes; id < function_nodes_.size(); ++id) {
    highest_function_node_ = std::max(highest_function_node_, function_nodes_[id]);
  }
  logged_ = builder_.size();
  ++segments_;
  return {};
}

}  // namespace ingle
