#include "native/symbolize.h"

#include <algorithm>

#include "base/path.h"
#include "native/load_bias.h"
#include "profile/restack.h"
#include "symbols/demangle.h"

namespace ingle::native {
namespace {

// As pprof does, so that it will not look for the binary again.
uint8_t flags_of(const Binary& binary) {
  constexpr int kAll = Mapping::kFunctions | Mapping::kFiles | Mapping::kLines | Mapping::kInlinedFrames;
  return binary.facts().has_dwarf ? kAll : int{Mapping::kFunctions};
}

// By frame. A profiler that read only the symbol table gave no lines and no inlined functions, so DWARF names all its
// frames anew.
std::vector<bool> frames_to_name(const CallTree& tree, const MappedBinaries& binaries) {
  std::vector<bool> lacks_lines(binaries.size());
  for (size_t id = 0; id < binaries.size(); ++id) lacks_lines[id] = binaries[id] && binaries[id]->facts().has_dwarf;
  for (uint32_t id = 1; id < tree.size().frames; ++id) {
    const Frame& frame = tree.frame(FrameId{id});
    if (frame.line != 0 || frame.inlined) lacks_lines[at(frame.mapping)] = false;
  }
  std::vector<bool> is_wanted(tree.size().frames);
  for (uint32_t id = 1; id < is_wanted.size(); ++id) {
    const Frame& frame = tree.frame(FrameId{id});
    is_wanted[id] =
        binaries[at(frame.mapping)] && frame.offset != 0 && (lacks_lines[at(frame.mapping)] || is_bare(tree, frame));
  }
  return is_wanted;
}

}  // namespace

bool is_bare(const CallTree& tree, const Frame& frame) {
  if (frame.offset == 0 || !frame.has_symbol()) return frame.offset != 0;
  const std::string_view name = tree.text(frame.name);
  if (!name.starts_with('[') || !name.ends_with(']')) return false;
  const std::string_view file = tree.text(tree.mapping(frame.mapping).file);
  return name.substr(1, name.size() - 2) == base_name(file);
}

std::optional<uint64_t> address_of(const CallTree& tree, const Frame& frame, const Binary& binary) {
  const Mapping& mapping = tree.mapping(frame.mapping);
  // The kernel is not loaded as its file is laid out.
  if (frame.offset == 0 || tree.text(mapping.file).starts_with("[kernel")) return {};
  // A profiler that has no memory map gives no mapping, or one of all memory or of none. Its offsets are addresses.
  const bool is_unmapped = lacks_memory_map(tree, frame.mapping);
  if (const auto address = is_unmapped ? std::nullopt : binary.address_at(frame.offset)) return address;
  const bool is_address = (is_unmapped || mapping.size == 0) && binary.is_fixed() && binary.offset_at(frame.offset);
  return is_address ? std::optional(frame.offset) : std::nullopt;
}

void FrameNamer::add_mapping(const CallTree& source, MappingId id, const Binary* binary) {
  Mapping mapping = source.mapping(id);
  mapping.file = target_.intern(source.text(mapping.file));
  mapping.build_id = target_.intern(source.text(mapping.build_id));
  if (binary != nullptr && id != kNoMapping) mapping.symbols |= flags_of(*binary);
  mappings_.push_back(target_.intern(mapping));
}

void FrameNamer::add_frame(const CallTree& source, FrameId id, const Binary* binary) {
  const Frame& frame = source.frame(id);
  const auto begin = static_cast<uint32_t>(frames_.size());
  const auto address = binary != nullptr ? address_of(source, frame, *binary) : std::nullopt;
  for (const SourceFrame& found : address ? binary->frames_at(*address) : std::vector<SourceFrame>()) {
    Frame next = named(found, frame);
    next.inlined = frames_.size() > begin;
    frames_.push_back(target_.intern(next));
  }
  if (frames_.size() == begin) frames_.push_back(target_.intern(copied(source, frame)));
  if (runs_.size() <= at(id)) runs_.resize(source.size().frames);
  runs_[at(id)] = {begin, static_cast<uint32_t>(frames_.size())};
}

NodeId FrameNamer::extend(NodeId parent, FrameId frame) {
  const Run run = runs_[at(frame)];
  for (uint32_t i = run.begin; i < run.end; ++i) parent = target_.child(parent, frames_[i]);
  return parent;
}

Frame FrameNamer::copied(const CallTree& source, Frame frame) {
  for (StringId* text : {&frame.name, &frame.system_name, &frame.file}) *text = target_.intern(source.text(*text));
  frame.mapping = mappings_[at(frame.mapping)];
  return frame;
}

Frame FrameNamer::named(const SourceFrame& found, const Frame& bare) {
  const StringId symbol = target_.intern(found.name);
  if (readable_names_.size() <= at(symbol)) readable_names_.resize(at(symbol) + 1);
  StringId& name = readable_names_[at(symbol)];
  if (name == kEmptyString) name = target_.intern(demangle(found.name).value_or(found.name));

  Frame frame{.name = name, .system_name = name == symbol ? kEmptyString : symbol, .file = target_.intern(found.file)};
  if (detail_ == Detail::kFunctions) return frame;
  frame.start_line = found.start_line;
  frame.line = found.line;
  frame.column = found.column;
  if (detail_ == Detail::kLines) return frame;
  frame.mapping = mappings_[at(bare.mapping)];
  frame.offset = bare.offset;
  return frame;
}

Profile symbolized(Profile profile, const MappedBinaries& binaries) {
  const CallTree source = profile.tree;
  if (std::all_of(binaries.begin(), binaries.end(), [](const auto& binary) { return !binary; })) return profile;
  const std::vector<bool> is_wanted = frames_to_name(source, binaries);
  if (std::find(is_wanted.begin(), is_wanted.end(), true) == is_wanted.end()) return profile;

  FrameNamer namer(Detail::kAddresses);
  for (uint32_t id = 0; id < source.size().mappings; ++id) namer.add_mapping(source, MappingId{id}, binaries[id].get());
  return with_stacks(std::move(profile), namer.tree(), [&](NodeId parent, NodeId node) {
    const FrameId frame = source.node(node).frame;
    if (!namer.has_frame(frame))
      namer.add_frame(source, frame, is_wanted[at(frame)] ? binaries[at(source.frame(frame).mapping)].get() : nullptr);
    return namer.extend(parent, frame);
  });
}

Profile with_file_offsets(Profile profile, MappingId mapping, const Binary& binary) {
  const CallTree source = profile.tree;
  const std::vector<uint64_t> biases = load_biases(source, mapping, binary);
  if (biases.empty()) return profile;
  TreeBuilder tree;
  FrameCopier copier(source, tree, Detail::kAddresses);
  const MappingId placed = tree.intern(Mapping{.file = tree.intern(source.text(source.mapping(mapping).file))});
  return with_stacks(std::move(profile), tree, [&](NodeId parent, NodeId node) {
    Frame frame = source.frame_of(node);
    if (frame.mapping != mapping) return tree.child(parent, copier.copy(source.node(node).frame));
    std::optional<uint64_t> offset;
    for (size_t i = 0; i < biases.size() && !offset; ++i) offset = binary.offset_at(frame.offset - biases[i]);
    for (StringId* text : {&frame.name, &frame.system_name, &frame.file}) *text = tree.intern(source.text(*text));
    frame.mapping = placed;
    frame.offset = offset.value_or(0);
    return tree.child(parent, tree.intern(frame));
  });
}

Profile without_native_names(Profile profile) {
  const CallTree source = profile.tree;
  TreeBuilder tree;
  FrameCopier copier(source, tree, Detail::kAddresses);
  for (uint32_t id = 1; id < source.size().mappings; ++id) copier.copy(MappingId{id});
  return with_stacks(std::move(profile), tree, [&](NodeId parent, NodeId node) {
    const Frame& frame = source.frame_of(node);
    const Mapping& mapping = source.mapping(frame.mapping);
    if (frame.offset == 0 || mapping.build_id == kEmptyString || source.text(mapping.file).starts_with('['))
      return tree.child(parent, copier.copy(source.node(node).frame));
    const Frame& caller = source.frame_of(source.node(node).parent);
    if (frame.inlined && caller.mapping == frame.mapping && caller.offset == frame.offset) return parent;
    return tree.child(parent, tree.intern(Frame{.mapping = copier.copy(frame.mapping), .offset = frame.offset}));
  });
}

}  // namespace ingle::native
