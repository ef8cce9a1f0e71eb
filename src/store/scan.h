// Reads chosen spans of a part by way of as few vectors as possible. Queries and the making of roll-ups both do.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/deadline.h"
#include "profile/tree_copy.h"
#include "store/snapshot.h"
#include "store/vector.h"

namespace ingle {

// Spans are put into numbered groups, such as the lines of a chart. No vector that is read mixes two groups.
inline constexpr uint32_t kLeftOut = UINT32_MAX;

// The longest time that one vector may stand for.
enum class Grain { kDays, kHours, kProfiles };

// The names of the sample labels that matter, or nothing if all do.
using SampleKeys = std::optional<std::vector<std::string>>;

struct ScanOptions {
  TimeRange range = {0, kMaxTime};
  Grain grain = Grain::kDays;
  Detail detail = Detail::kFunctions;  // Lines are only in single profiles.
  SampleKeys sample_keys = std::vector<std::string>();
};

// One roll-up, or the profiles of one span.
struct Step {
  uint32_t group = 0;
  uint32_t span = 0;  // Of a roll-up, its first.
  const Rollup* rollup = nullptr;
};

// Steps that hold each profile once that starts in the range and whose span is in a group.
std::vector<Step> plan_scan(const Index& index, std::span<const uint32_t> group_of_span, const ScanOptions& options);

// Tells the part that these will be taken next, so that it can fetch many at a time.
void prefetch_steps(const Part& part, std::span<const Step> steps);

// The same for the profiles of these spans, with their vectors.
void prefetch_spans(const Part& part, std::span<const uint32_t> spans);

// One vector, opened.
struct Portion {
  const Step& step;
  const Shape& shape;
  const ProfileRow* profile;  // Null for a roll-up.
  VectorReader& vector;
  std::span<const NodeId> nodes;  // In the function tree or the line tree, as was asked for.
  std::span<const VectorReader::Group> groups;

  // What the column's values are multiplied by in a sum. Those of a roll-up have been.
  int64_t weight(size_t column) const {
    return profile != nullptr ? weight_of(shape.types[column].kind, profile->timing) : 1;
  }
};

// Takes steps in one part. It holds that part's file open.
class Scanner {
 public:
  using KeepProfile = std::function<bool(uint32_t span, const ProfileRow&)>;

  // `tree` is the one that the nodes are wanted in. All of these must outlive the scanner.
  Scanner(Snapshot& snapshot, const Part& part, const CallTree& tree, const ScanOptions& options, Deadline& deadline)
      : snapshot_(snapshot), part_(part), node_count_(tree.size().nodes), options_(options), deadline_(deadline) {}

  Status take(const Step& step, const Visit<Portion>& visit, const KeepProfile& keep = {});

 private:
  Status take_profile(const Step& step, const ProfileRow& profile, const Visit<Portion>& visit);

  Snapshot& snapshot_;
  const Part& part_;
  uint32_t node_count_;
  const ScanOptions& options_;
  Deadline& deadline_;
  std::unique_ptr<PartReader> reader_;
  std::optional<StoredTree> lines_;  // Loaded only if a single profile is read.
  VectorReader vector_;
  std::vector<NodeId> function_nodes_;
};

}  // namespace ingle
