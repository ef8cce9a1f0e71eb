#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "analysis/timeline.h"
#include "query/matches.h"
#include "query/profile_type.h"
#include "query/selection.h"
#include "store/scan.h"
#include "store/store.h"
#include "store/tree_namer.h"

namespace ingle {

// One vector of a selection. Its groups are those that the selector lets through.
struct Found {
  const Portion& portion;
  const Part& part;
  const CallTree& tree;  // That its nodes are in.
  TreeId tree_id;
  const MatchedProcess& process;  // Of a roll-up, one of its processes.
  Nanos start;                    // Of a roll-up, that of one of its profiles.
};

// What a scan keeps apart. The less it is, the larger the roll-ups that can be used.
struct Resolution {
  Grain grain = Grain::kDays;
  Detail detail = Detail::kFunctions;  // The store has no more than kLines.
  // Of processes or samples. Nothing means all the labels of samples, and none of processes.
  SampleKeys labels = std::vector<std::string>();
  bool addresses = false;  // The frames that are named from a binary keep their lines, mapping and offset.
};

// A selection, looked up in one snapshot, so that all the answers about it agree. merge.h, tally.h and labels.h ask it.
class Query {
 public:
  // Fails if the type is ambiguous. A type that is not there gives empty answers, with a warning in the summary.
  static Result<Query> begin(Store& store, const Selection& selection, Deadline deadline = {});

  // Of all that those parts hold.
  static Result<Query> of_parts(Store& store, Snapshot snapshot, std::vector<Part> parts);

  Store& store() { return *store_; }
  Snapshot& snapshot() { return snapshot_; }
  Deadline& deadline() { return deadline_; }
  const Selection& selection() const { return selection_; }
  TimeRange range() const { return range_; }
  const std::vector<Part>& parts() const { return parts_; }
  const std::vector<std::string>& damage() const { return damage_; }

  // Whatever their type.
  const Matches& matches() const { return matches_; }
  const std::vector<ProfileType>& types() const { return types_; }

  // The scrapes of metrics from the selected processes. Nothing else here sees those.
  Result<Matches> match_scrapes() const;

  const ProfileType& type() const { return type_; }
  void choose_type(const ProfileType& type) { type_ = type; }
  Period period() const;

  // Whether the selector picks among the samples of a profile. Nothing below but scan() takes that into account.
  bool picks_samples() const;

  // From the digests alone. Each process's group is its value of that label. Readings are by the hour, or else single
  // profiles, whose listings are read for it.
  Result<History> history(const ProfileType& type, std::string_view group_by = {}, Grain grain = Grain::kHours);
  Result<Summary> summary(const ProfileType& type);

  // For a caller that has data from elsewhere: summaries no longer warn that no profiles match.
  void allow_empty() { empty_warning_.reset(); }

  // From the start of its first data to the end of its last. With no data, the range.
  Result<TimeRange> extent(const ProfileType& type);

  // What a sum of weighted values is divided by, and the weight of a vector's values in it.
  Result<int64_t> divisor(const ProfileType& type);
  int64_t weight(const Portion& portion, size_t column) const { return selection_.at ? 1 : portion.weight(column); }

  // Visits vectors that together hold each selected profile with one of those types once.
  Status scan(std::span<const ProfileType> types, const Resolution& resolution, const Visit<Found>& visit);

  // Visits the selected profiles that have that type, without their vectors.
  Status list_profiles(const ProfileType& type, const std::function<Status(const Slice&, const ProfileRow&)>& visit);

 private:
  struct Facts {
    Summary summary;
    int64_t divisor = 1;
    TimeRange extent;
  };

  // A slice's one profile.
  struct Pick {
    Slice slice;
    Timing timing;
    uint64_t body_hash = 0;
    std::string totals;
    std::optional<int64_t> requests;

    static Pick of(const Slice& slice, const ProfileRow& row) {
      return {slice, row.timing, row.body_hash, std::string(row.totals), row.requests};
    }
  };

  // What vectors are read over. It is taken once, so that the nodes of all parts agree although binaries come and go.
  struct ScannedTree {
    CallTree stored;
    std::optional<NamedTree> named;
  };

  Query(Store& store, Snapshot snapshot, Selection selection, Deadline deadline)
      : store_(&store),
        snapshot_(std::move(snapshot)),
        selection_(std::move(selection)),
        deadline_(std::move(deadline)) {}

  // Finding the profiles, in lookup.cc.
  Result<PinId> settle_range();
  Status find_parts(PinId pin);
  Status match_parts();
  Status pick_profile();
  Status pick_moment(const Moment& moment);
  Status keep_only(const std::vector<Pick>& picks);
  void note_types();
  Status settle_type();

  bool is_picked(uint32_t part, uint32_t span, const ProfileRow& profile) const;
  std::vector<std::optional<size_t>> columns_of(const ProfileType& type) const;
  void note_facts(const ProfileType& type, const History& hours);
  Result<const Facts*> facts(const ProfileType& type);
  std::vector<TimeRange> gaps(const ProfileType& type) const;

  // In query_scan.cc.
  std::vector<uint32_t> scan_groups(const SampleKeys& labels) const;
  ScanOptions scan_options(const Resolution& resolution) const;
  Status scan_part(uint32_t part, std::span<const Slice> slices, const std::vector<uint32_t>& groups,
                   const ScanOptions& options, Detail named_detail, const Visit<Found>& visit);
  Result<ScannedTree> tree_to_scan(TreeId id, Detail named_detail);
  uint64_t failed_matchers(std::string_view labels);

  Store* store_;
  Snapshot snapshot_;
  Selection selection_;
  Deadline deadline_;
  TimeRange range_;
  std::vector<Part> parts_;
  std::vector<std::string> damage_;
  Matches matches_;
  std::vector<ProfileType> types_;
  ProfileType type_;
  std::optional<std::string> empty_warning_;
  std::vector<std::string> warnings_;
  // If single profiles were picked: the start and body hash of each, by part and span.
  std::optional<std::multimap<std::pair<uint32_t, uint32_t>, std::pair<Nanos, uint64_t>>> picked_;
  std::map<ProfileType, Facts> facts_;
  std::map<std::pair<TreeId, Detail>, ScannedTree> native_trees_;  // Only those that have frames of a binary.
  std::unordered_map<std::string, uint64_t> recent_verdicts_;      // failed_matchers(), by label set.
};

Result<PinRow> find_pin(CatalogReader& catalog, std::string_view tenant, std::string_view name);

// Calls `answer` with a Query. If that comes upon a damaged pack it starts again without it, so that the figures of an
// answer always agree, and its warnings name the file.
template <class Answer>
auto with_query(Store& store, const Selection& selection, const Deadline& deadline, Answer answer)
    -> std::invoke_result_t<Answer, Query&> {
  while (true) {
    const uint64_t damage = store.damage().reports();
    Result<Query> query = Query::begin(store, selection, deadline);
    auto result = query ? answer(*query) : Failure(query.error());
    if (result || result.error().fault != Fault::kInternal || store.damage().reports() == damage) return result;
  }
}

}  // namespace ingle
