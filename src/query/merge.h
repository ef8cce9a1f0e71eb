// A selection as one Profile.
#pragma once

#include <vector>

#include "profile/filter.h"
#include "query/query.h"

namespace ingle {

struct MergeOptions {
  Detail detail = Detail::kFunctions;
  // The labels that the result's samples keep, whether they were on processes or on samples. The others are summed
  // away. Nothing means all the labels of samples.
  SampleKeys labels = std::vector<std::string>();
  bool whole_kind = false;  // Every sample type of the selected kind of profile, and not the selected one alone.
  Filter filter;
};

struct Merged {
  Profile profile;  // Its default type is the selected one. It may share a stored tree.
  size_t column_index = 0;
  Summary summary;
  MemoryLoan memory;  // Stands for the profile and its analysis.

  const Column& column() const { return profile.columns[column_index]; }
};

Result<Merged> merge(Query& query, const MergeOptions& options = {});

}  // namespace ingle
