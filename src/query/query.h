#pragma once

#include <map>
#include <string>
#include <vector>

#include "analysis/timeline.h"
#include "profile/summary.h"
#include "query/accumulator.h"
#include "query/profile_type.h"
#include "query/selector.h"
#include "store/store.h"

namespace ingle {

// Which stored profiles a question is about.
struct Selection {
  std::string tenant{kDefaultTenant};
  Selector selector;
  TimeRange range;
  std::string type;  // As find_type() takes it.
};

// The answers about one selection. All of them come from the same snapshot, so they agree with each other.
class Query {
 public:
  // Fails if the type is ambiguous. A type that is not there gives empty answers, with a warning in the summary.
  static Result<Query> begin(Store& store, const Selection& selection);

  // Whatever their type.
  const std::vector<Series>& series() const { return series_; }
  const std::vector<ProfileType>& types() const { return types_; }
  Result<std::vector<TypeTotal>> type_totals();

  // Of the selected type. The merged profile has one column, and knows functions but not lines.
  Result<History> history() { return history_of(type_); }
  Result<Summary> summary();
  Result<Profile> merge() { return merge({type_}, {}); }

  // For other tools: with lines, sample labels, and all the types of the selected kind of profile.
  Result<Profile> merge_whole();

 private:
  // The profiles of one series, without their vectors.
  struct Totals {
    std::vector<Timing> timings;
    std::vector<Number> values;  // One for each sample type of each profile.
  };

  Query(Snapshot snapshot, TimeRange range) : snapshot_(std::move(snapshot)), range_(range) {}
  Status choose_type(const std::string& spelling);
  std::vector<SeriesId> series_named(const std::string& profile_name) const;
  const Series& series(SeriesId id) const;
  Status load_totals(const std::string& profile_name);
  Result<History> history_of(const ProfileType& type);
  Result<Profile> merge(const std::vector<ProfileType>& types, MergeOptions options);
  Result<std::map<TreeId, Accumulator>> accumulate(const std::vector<ProfileType>& types, MergeOptions options);

  Snapshot snapshot_;
  TimeRange range_;
  std::vector<Series> series_;  // By id.
  std::vector<ProfileType> types_;
  ProfileType type_;
  std::vector<std::string> warnings_;
  std::map<SeriesId, Totals> totals_;  // Loaded on first use.
};

}  // namespace ingle
