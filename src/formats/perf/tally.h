#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "formats/perf/recording.h"
#include "profile/sample_builder.h"
#include "profile/tree_builder.h"

namespace ingle::perf {

// Adds samples up to a profile, in memory that follows its distinct stacks.
class Tally {
 public:
  explicit Tally(const Limits& limits) : limits_(limits) {}

  LabelSetId intern(LabelSet labels) { return samples_.intern(std::move(labels)); }

  // The stack of one more frame, which has nothing but that name.
  NodeId named_node(NodeId parent, std::string_view name) {
    return tree_.child(parent, tree_.intern(Frame{.name = tree_.intern(name)}));
  }

  // Its stack goes on top of `base`.
  Status add(const Hit& hit, LabelSetId labels, NodeId base = kRoot);
  // Adds to the event's periods, and not to its count of samples.
  Status add_unsampled(uint32_t event, uint64_t period, Sample sample);

  bool empty() const { return rows_ == 0; }

  // Each event with samples has the types EVENT_samples and EVENT, in that order. Warnings say which stacks are not
  // whole for the way in which they were recorded.
  Profile finish(const Recording& recording) &&;

 private:
  struct Counted {
    std::optional<size_t> column;  // Of its samples. The next is of its periods.
    uint64_t samples = 0;
  };

  Result<size_t> column_of(uint32_t event);
  MappingId mapping_of(const Region& region);
  FrameId frame_of(const Site& site);

  const Limits& limits_;
  TreeBuilder tree_;
  SampleBuilder samples_;
  std::vector<Counted> events_;
  size_t rows_ = 0;
  uint64_t row_frames_ = 0;
  uint64_t first_time_ = UINT64_MAX;
  uint64_t last_time_ = 0;

  // Two caches. The frames' has one place for each hash, and is made when it pays.
  std::unordered_map<uint64_t, MappingId> mappings_;  // By the serial number of the region.
  struct CachedFrame {
    uint64_t region = 0;
    uint64_t address = 0;
    FrameId frame{};
  };
  std::vector<CachedFrame> frames_{1};
};

}  // namespace ingle::perf
