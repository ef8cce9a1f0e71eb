#include "profile/model_bytes.h"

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

// Two lists, not one of pairs: like values side by side compress better.
void append_nodes(std::string& out, const CallTree& tree, uint32_t from) {
  const uint32_t to = tree.size().nodes;
  append_varint(out, to - from);
  for (uint32_t id = from; id < to; ++id) append_varint(out, id - at(tree.node(NodeId{id}).parent) - 1);
  for (uint32_t id = from; id < to; ++id) append_varint(out, at(tree.node(NodeId{id}).frame));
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

void read_nodes(Cursor& in, TreeBuilder& tree) {
  const TreeSize size = tree.size();
  std::vector<NodeId> parents(in.count());
  for (size_t i = 0; i < parents.size(); ++i) {
    const uint64_t id = size.nodes + i;
    parents[i] = static_cast<NodeId>(id - 1 - in.varint_below(id));
  }
  for (const NodeId parent : parents) tree.append({parent, static_cast<FrameId>(in.varint_below(size.frames))});
}

}  // namespace

std::string read_text(Cursor& in) { return std::string(in.sized_bytes()); }

void append_tree(std::string& out, const CallTree& tree, TreeSize from) {
  append_symbols(out, tree, from);
  append_nodes(out, tree, from.nodes);
}

void read_tree(Cursor& in, TreeBuilder& tree) {
  read_symbols(in, tree);
  read_nodes(in, tree);
}

void append_label_set(std::string& out, const LabelSet& labels) {
  for (const SampleLabel& label : labels) {
    append_sized_bytes(out, label.key);
    append_sized_bytes(out, label.text);
    append_varint(out, zigzag(label.number));
    append_sized_bytes(out, label.unit);
  }
}

LabelSet read_label_set(Cursor& in) {
  LabelSet labels;
  while (!in.at_end()) labels.push_back({read_text(in), read_text(in), in.signed_varint(), read_text(in)});
  return labels;
}

void append_sample_type(std::string& out, const SampleType& type) {
  append_sized_bytes(out, type.name);
  append_sized_bytes(out, type.unit);
  append_varint(out, type.kind == Kind::kGauge ? 1 : 0);
}

SampleType read_sample_type(Cursor& in) {
  return {read_text(in), read_text(in), in.varint_below(2) == 1 ? Kind::kGauge : Kind::kCounter};
}

void append_period(std::string& out, const Period& period) {
  append_sized_bytes(out, period.type);
  append_sized_bytes(out, period.unit);
  append_varint(out, zigzag(period.length));
}

Period read_period(Cursor& in) { return {read_text(in), read_text(in), in.signed_varint()}; }

}  // namespace ingle
