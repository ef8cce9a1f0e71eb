// The stacks of a profile, as a prefix tree over interned frames.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

#include "base/append_only.h"

namespace ingle {

// Ids count from 0 within one tree. Id 0 is the empty string, no mapping, the empty frame and the root.
enum class StringId : uint32_t {};
enum class MappingId : uint32_t {};
enum class FrameId : uint32_t {};
enum class NodeId : uint32_t {};

inline constexpr NodeId kRoot{0};
inline constexpr MappingId kNoMapping{0};
inline constexpr StringId kEmptyString{0};

// An id as a position in a list.
template <class Id>
requires std::is_enum_v<Id>
constexpr uint32_t at(Id id) { return static_cast<uint32_t>(id); }

// A part of a binary, loaded into a process.
struct Mapping {
  StringId file{};
  StringId build_id{};
  uint64_t offset = 0;  // Of this part within the file.
  uint64_t size = 0;
  uint64_t start = 0;   // Where the first process that was seen loaded it. No part of the mapping's identity.
  uint8_t symbols = 0;  // The SymbolFlags of what the producer has resolved already.

  enum SymbolFlags : uint8_t { kFunctions = 1, kFiles = 2, kLines = 4, kInlinedFrames = 8 };
};

// One level of a stack. Any field may be unknown, and is then zero.
struct Frame {
  StringId name{};
  StringId system_name{};  // As the linker spells it.
  StringId file{};
  MappingId mapping{};
  uint64_t offset = 0;  // Of the instruction within the mapping's file. With no mapping, its address.
  int64_t start_line = 0;
  int64_t line = 0;
  int64_t column = 0;
  bool inlined = false;  // Into its parent.
  bool folded = false;   // The linker gave several functions this one address.

  bool has_symbol() const { return name != kEmptyString || system_name != kEmptyString; }
  bool operator==(const Frame&) const = default;
};

// A stack: its parent's, and one more frame. A parent's id is always less than its child's.
struct Node {
  NodeId parent{};
  FrameId frame{};
};

// The sizes of a tree's lists, which mark a point in its growth.
struct TreeSize {
  uint32_t strings = 0;
  uint32_t mappings = 0;
  uint32_t frames = 0;
  uint32_t nodes = 0;

  bool operator==(const TreeSize&) const = default;
};

// An immutable tree. Copies share their memory with each other and with the TreeBuilder that they came from.
class CallTree {
 public:
  // Only the root.
  CallTree();

  TreeSize size() const;

  std::string_view text(StringId id) const {
    return {characters_.data() + string_bounds_[at(id)], string_bounds_[at(id) + 1] - string_bounds_[at(id)]};
  }
  const Mapping& mapping(MappingId id) const { return mappings_[at(id)]; }
  const Frame& frame(FrameId id) const { return frames_[at(id)]; }
  const Node& node(NodeId id) const { return nodes_[at(id)]; }
  const Frame& frame_of(NodeId id) const { return frame(node(id).frame); }

  // What people call the frame's function. A frame with no symbol is named by its place, as in "libc.so.6+0x2a1c0".
  std::string function_name(FrameId id) const;

 private:
  friend class TreeBuilder;
  CallTree(Prefix<char> characters, Prefix<size_t> string_bounds, Prefix<Mapping> mappings, Prefix<Frame> frames,
           Prefix<Node> nodes);

  Prefix<char> characters_;
  Prefix<size_t> string_bounds_;  // String i is characters_ from entry i to entry i + 1.
  Prefix<Mapping> mappings_;
  Prefix<Frame> frames_;
  Prefix<Node> nodes_;
};

}  // namespace ingle
