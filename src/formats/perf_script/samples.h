// Adds up the samples of `perf script`, in memory that follows its distinct stacks.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/id_index.h"
#include "base/limits.h"
#include "formats/lines.h"
#include "formats/perf_script/line.h"
#include "profile/sample_builder.h"
#include "profile/tree_builder.h"

namespace ingle::perf {

// Numbers texts 0, 1, 2... in the order in which they are first seen.
class TextIndex {
 public:
  uint32_t intern(std::string_view text);
  std::string_view text(uint32_t id) const { return {bytes_.data() + bounds_[id], bounds_[id + 1] - bounds_[id]}; }
  size_t bytes() const { return bytes_.size(); }

 private:
  IdIndex index_;
  std::string bytes_;
  std::vector<size_t> bounds_{0};
};

class Samples {
 public:
  // Frames with no symbol keep their address, and with `all_addresses` the others do too.
  Samples(const Limits& limits, bool all_addresses) : limits_(limits), all_addresses_(all_addresses) {}

  // Adds the sample that is open, if any, and opens another.
  Status open(const Header& header);
  // Forgets the sample that is open.
  void discard() { is_open_ = false; }
  bool is_open() const { return is_open_; }

  // The frame that the open sample has unless a call chain follows.
  void set_only_frame(const FrameLine& line);
  // The next frame of its call chain, which starts at the leaf.
  Status add_frame(const FrameLine& line);
  size_t chain_length() const { return has_chain_ ? stack_.size() : 0; }
  // For the frame that came last.
  void set_source(const SourceLine& source);

  bool has_event(std::string_view name) const;
  bool has_modules() const { return has_modules_; }
  bool has_bare_modules() const { return has_bare_modules_; }  // Ones with no path.
  void warn(const std::string& warning) { samples_.warn(warning); }

  Result<Profile> finish(LineReader& lines) &&;

 private:
  struct Event {
    std::string name;
    std::optional<size_t> count_column;
    std::optional<size_t> period_column;
    uint64_t samples = 0;
    bool has_chains = false;
  };

  // In a call chain perf prints offsets within the module's file.
  enum class Address { kInProcess, kOfLeaf, kOfReturn };

  Status close();
  void choose_event(std::string_view name);
  Status add_columns(Event& event);
  FrameId intern(const Frame& frame);
  FrameId frame_of(const FrameLine& line, Address kind);
  FrameId unknown_at(FrameId id, const FrameLine& line, Address kind);
  FrameId at_address(Frame frame, std::string_view digits, Address kind);
  FrameId parse_frame(std::string_view text);
  void place_inlined_frames();
  NodeId node_of_stack();

  const Limits& limits_;
  bool all_addresses_;
  TreeBuilder tree_;
  SampleBuilder samples_;
  std::vector<Event> events_;
  TextIndex comms_;
  std::vector<LabelSetId> labels_by_comm_;
  // Two caches, which start anew when they are full. They spare all parsing of a frame that was seen before, and the
  // walk down the tree for a stack that was.
  TextIndex places_;
  std::vector<FrameId> frames_by_place_;
  TextIndex stacks_;
  std::vector<NodeId> nodes_by_stack_;
  std::vector<Frame> frames_{Frame{}};                  // By FrameId.
  std::unordered_map<FrameId, StringId> placeholders_;  // For frames with no symbol: their name, if a file has them.
  size_t rows_ = 0;
  uint64_t row_frames_ = 0;
  bool has_modules_ = false;
  bool has_bare_modules_ = false;

  // The open sample.
  bool is_open_ = false;
  bool has_chain_ = false;
  bool at_leaf_ = false;  // Whether the last frame has the sample's own address.
  size_t event_ = 0;
  LabelSetId labels_{};
  std::optional<int64_t> period_;
  std::vector<FrameId> stack_;  // Leaf first.
};

}  // namespace ingle::perf
