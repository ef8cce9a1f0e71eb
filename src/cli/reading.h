// The first step of every command that reads profiles.
#pragma once

#include "base/limits.h"
#include "cli/stored.h"
#include "native/local_binaries.h"
#include "profile/filter.h"
#include "profile/summary.h"

namespace ingle {

struct SourceOptions {
  std::vector<std::string> sources;
  std::string config_file;  // For its limits.
};

void add_source_flags(Flags& flags, SourceOptions& options);

Result<Limits> limits_of(const SourceOptions& options);

// The sources, and which part of them to look at.
struct ViewOptions {
  SourceOptions read;
  RangeOptions range;
  std::string at;
  std::string type;
  std::array<std::string, kFilterParts.size()> patterns;
  std::vector<std::string> where;
  std::string work;
  bool match = false;
  native::BinarySearch binaries;
  // For several views that share the given binaries. Whoever opened them then calls check_binaries_used().
  std::shared_ptr<native::LocalBinaries> shared_binaries;
};

void add_view_flags(Flags& flags, ViewOptions& options);

Result<Filter> filter_of(const ViewOptions& options);

// Refuses a --binary that none of the profiles of those sources was of.
Status check_binaries_used(const native::LocalBinaries& binaries, const std::vector<std::string>& sources);

// The sum of the sources, filtered, and divided by the units of work.
struct View {
  Profile profile;  // Its default type is the chosen one.
  size_t column_index = 0;
  Summary summary;
  std::vector<TypeTotal> types;
  std::shared_ptr<native::LocalBinaries> binaries;

  const Column& column() const { return profile.columns[column_index]; }
};

// Warnings are printed. Files give all that they have, whatever the needs.
Result<View> read_view(ViewOptions options, const Needs& needs = {});

}  // namespace ingle
