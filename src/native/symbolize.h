// Names the frames that have only a place in a binary.
//
// Readers see to it that each Frame::offset lies within its instruction: they move return addresses back by one. So
// every offset is looked up as it is.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "native/binary.h"
#include "profile/profile.h"
#include "profile/tree_copy.h"

namespace ingle::native {

// By MappingId, for all the mappings of one tree. Null where the binary is not known. That of kNoMapping is for
// frames that have nothing but an address.
using MappedBinaries = std::vector<std::shared_ptr<const Binary>>;

// Whether the frame has a place and no name, or only that of its binary in brackets.
bool is_bare(const CallTree& tree, const Frame& frame);

// Of the frame's instruction in its binary. Nothing if the binary has no code there.
std::optional<uint64_t> address_of(const CallTree& tree, const Frame& frame, const Binary& binary);

// Copies the stacks of one tree, which may grow meanwhile, to a tree of its own. There bare frames have names, and
// inlined functions have frames of their own.
class FrameNamer {
 public:
  // `detail` is for the frames that get names. All others are copied whole.
  explicit FrameNamer(Detail detail) : detail_(detail) {}

  // For each mapping in order, before its frames. `binary` may be null, here and below.
  void add_mapping(const CallTree& source, MappingId id, const Binary* binary);

  // In any order. Any name that the frame has gives way to the binary's. Nothing of the binary is kept.
  void add_frame(const CallTree& source, FrameId id, const Binary* binary);
  bool has_frame(FrameId id) const { return at(id) < runs_.size() && runs_[at(id)].end != 0; }

  // The node for a stack that is `parent` here, and then a frame of the source that was added.
  NodeId extend(NodeId parent, FrameId frame);

  const TreeBuilder& tree() const { return target_; }

 private:
  struct Run {
    uint32_t begin = 0;
    uint32_t end = 0;
  };

  Frame copied(const CallTree& source, Frame frame);
  Frame named(const SourceFrame& found, const Frame& bare);

  Detail detail_;
  TreeBuilder target_;
  std::vector<MappingId> mappings_;
  std::vector<Run> runs_;  // By the source's frame: its part of frames_.
  std::vector<FrameId> frames_;
  std::vector<StringId> readable_names_;  // By the id of a linker's name. 0 means not yet known.
};

// Names the bare frames and, from DWARF, all those of a mapping in which none has a line. They keep their mapping and
// offset.
Profile symbolized(Profile profile, const MappedBinaries& binaries);

// Gives the frames of a mapping that lacks_memory_map() their offsets in the binary, as far as load_biases() tells
// them.
Profile with_file_offsets(Profile profile, MappingId mapping, const Binary& binary);

// The reverse of symbolized(), for a store, which keeps the address of a frame only if it has no name. Frames that have
// no build id or no offset could not be named again, and stay as they are.
Profile without_native_names(Profile profile);

}  // namespace ingle::native
