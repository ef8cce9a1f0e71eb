// One side of a comparison: repeated runs of a program, or the nodes of a service.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "profile/profile_builder.h"

namespace ingle {

struct Run {
  std::string name;          // Of its file or node.
  std::string kind = "run";  // What people call one such: a run, a node, a time slice.
  double seconds = 0;        // That were profiled, summed over its processes; of a gauge, the mean number of those.
  double work = 0;           // Units of work, such as requests. This and `seconds` are 0 if they are not known.
  double part = 1;           // A file is a whole run, and the runs of a stored selection together make one.

  // These are for a bill, and only stored runs have them.
  double replicas = 0;  // Its part of the mean number that the selection has.
  double requests = 0;  // That those serve in a second, or 0.
  TimeRange range;      // Of the selection.
};

struct Runs {
  Profile profile;  // Of one column.
  std::vector<Run> runs;
  std::vector<uint32_t> run_of_labels;  // By LabelSetId.
  double sample_value = 1;              // See value_of_one_sample().
  bool is_stored = false;
  std::vector<std::string> types;  // That its first source has.

  const Column& column() const { return profile.columns[0]; }
  uint32_t run_of(size_t row) const { return run_of_labels[at(profile.samples[row].labels)]; }

  // Spreads that much work over each whole run.
  void set_work(double work);
};

// The whole profile as one run.
Runs single_run(Profile profile, size_t column, std::string name);

// A stored selection tells its runs by the labels of its samples, so that they pass through filters and travel to a
// client as any profile does. Runs are numbered from 1.
inline constexpr std::string_view kRunLabel = "run";
LabelSet labels_of(const Run& run, int64_t number);
int64_t run_number_in(const LabelSet& labels);  // Or 0.
Runs labelled_runs(Profile profile, size_t column);

// "3553,8237": a count above 0 for each side, or with no text, none.
Result<std::vector<double>> parse_work(std::string_view text, size_t sides);

class RunsBuilder {
 public:
  // Fails if their type is not that of the runs before.
  Status add(Runs more);
  Runs finish() &&;

 private:
  Status add_to_sum(Runs more);

  std::optional<Runs> only_;  // It need not be copied unless more come.
  ProfileBuilder sum_;
  Runs all_{.is_stored = true};
  double samples_ = 0;
};

}  // namespace ingle
