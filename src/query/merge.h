// A selection as one Profile.
#pragma once

#include <vector>

#include "compare/match.h"
#include "profile/filter.h"
#include "query/query.h"

namespace ingle {

// Numbers the parts of a selection. The samples of each get its number, under the first of MergeOptions::labels.
struct Division {
  std::string label;           // The processes that differ in this one, if any, are kept apart...
  Grain grain = Grain::kDays;  // ...and so are times.
  std::function<int64_t(const Found&)> number_of;
};

struct MergeOptions {
  Detail detail = Detail::kFunctions;
  // The labels that the result's samples keep, whether they were on processes or on samples. The others are summed
  // away. Nothing means all the labels of samples.
  SampleKeys labels = std::vector<std::string>();
  bool whole_kind = false;  // Every sample type of the selected kind of profile, and not the selected one alone.
  Filter filter;
  bool match = false;  // Earlier builds take the spelling of the last, before the filter. See match_builds().
  std::optional<Division> division;
  bool addresses = false;  // See Resolution.
  // Only the sums count toward the memory for queries, and not the trees or their analysis. For work that a refusal
  // would lose.
  bool may_overdraw = false;
};

struct Merged {
  Profile profile;  // Its default type is the selected one. It may share a stored tree.
  size_t column_index = 0;
  Summary summary;
  MemoryLoan memory;                          // Stands for the profile and its analysis.
  std::optional<std::vector<Match>> matches;  // If matching was asked for.

  const Column& column() const { return profile.columns[column_index]; }
};

Result<Merged> merge(Query& query, const MergeOptions& options = {});

}  // namespace ingle
