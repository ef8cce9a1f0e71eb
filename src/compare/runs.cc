#include "compare/runs.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>

#include "base/text.h"
#include "compare/site_tree.h"
#include "profile/exposure.h"

namespace ingle {
namespace {

Runs without_runs(Profile profile, size_t column) {
  Runs runs{.run_of_labels = std::vector<uint32_t>(profile.label_sets.size()),
            .sample_value = value_of_one_sample(profile, profile.columns[column])};
  for (const Column& other : profile.columns) runs.types.push_back(other.type.name);
  Column kept = std::move(profile.columns[column]);
  profile.columns.clear();
  profile.columns.push_back(std::move(kept));
  runs.profile = std::move(profile);
  return runs;
}

Run run_in(const LabelSet& labels) {
  Run run;
  for (const SampleLabel& label : labels) {
    if (label.key == "name") run.name = label.text;
    if (label.key == "kind") run.kind = label.text;
    const auto read = [&](std::string_view key, auto& number) {
      if (label.key == key) std::from_chars(label.text.data(), label.text.data() + label.text.size(), number);
    };
    read("seconds", run.seconds);
    read("work", run.work);
    read("part", run.part);
    read("replicas", run.replicas);
    read("requests", run.requests);
    read("from", run.range.from);
    read("to", run.range.to);
  }
  return run;
}

}  // namespace

void Runs::set_work(double work) {
  for (Run& run : runs) {
    run.work = work * run.part;
    if (run.seconds > 0) run.requests = run.work / run.seconds * run.replicas;
  }
}

Runs single_run(Profile profile, size_t column, std::string name) {
  Runs runs = without_runs(std::move(profile), column);
  const double seconds = exposure_of(runs.profile.metadata, runs.column().type);
  runs.runs.push_back({.name = std::move(name), .seconds = seconds});
  return runs;
}

LabelSet labels_of(const Run& run, int64_t number) {
  return {{"from", std::to_string(run.range.from)},
          {"kind", run.kind},
          {"name", run.name},
          {"part", fmt::format("{}", run.part)},
          {"replicas", fmt::format("{}", run.replicas)},
          {"requests", fmt::format("{}", run.requests)},
          {std::string(kRunLabel), "", number},
          {"seconds", fmt::format("{}", run.seconds)},
          {"to", std::to_string(run.range.to)},
          {"work", fmt::format("{}", run.work)}};
}

int64_t run_number_in(const LabelSet& labels) {
  const auto found = std::find_if(labels.begin(), labels.end(), [](const auto& one) { return one.key == kRunLabel; });
  return found == labels.end() ? 0 : found->number;
}

Runs labelled_runs(Profile profile, size_t column) {
  Runs runs = without_runs(std::move(profile), column);
  runs.is_stored = true;
  std::map<int64_t, size_t> sets;
  for (size_t set = 0; set < runs.profile.label_sets.size(); ++set) {
    if (const int64_t number = run_number_in(runs.profile.label_sets[set])) sets[number] = set;
  }
  for (const auto& [number, set] : sets) {
    runs.run_of_labels[set] = static_cast<uint32_t>(runs.runs.size());
    runs.runs.push_back(run_in(runs.profile.label_sets[set]));
  }
  if (runs.runs.empty()) runs.runs.emplace_back();
  return runs;
}

Result<std::vector<double>> parse_work(std::string_view text, size_t sides) {
  std::vector<double> counts;
  if (trim(text).empty()) return counts;
  for (std::string_view part : split(text, ',')) {
    part = trim(part);
    double& count = counts.emplace_back();
    if (std::from_chars(part.data(), part.data() + part.size(), count).ptr != part.data() + part.size()) count = 0;
  }
  if (counts.size() == 1) counts = std::vector(sides, counts[0]);  // Every side did as much.
  // Far beyond these, costs per unit and their squares overflow.
  const auto is_count = [](double count) { return count >= 1e-9 && count <= 1e18; };
  if (counts.size() == sides && std::all_of(counts.begin(), counts.end(), is_count)) return counts;
  return fail(Fault::kUsage,
              fmt::format("give {} counts from 1e-9 to 1e18, the base's first, with commas only between them, as in "
                          "3553,8237, and not {}",
                          sides, in_quotes(text)));
}

Status RunsBuilder::add(Runs more) {
  if (!only_ && all_.runs.empty()) {
    only_ = std::move(more);
    return {};
  }
  if (only_) INGLE_TRY(add_to_sum(*std::exchange(only_, std::nullopt)));
  return add_to_sum(std::move(more));
}

Status RunsBuilder::add_to_sum(Runs more) {
  const std::vector<Column>& earlier = sum_.samples().columns();
  const std::string& type = more.column().type.name;
  if (!earlier.empty() && earlier[0].type.name != type) {
    return fail(Fault::kBadInput, fmt::format("it has {}, and the runs before it have {}; choose a type that all have",
                                              in_quotes(type), in_quotes(earlier[0].type.name)));
  }
  // Samples that differed only in their labels now repeat, which adding them up mends.
  for (size_t set = 0; set < more.profile.label_sets.size(); ++set) {
    const auto number = static_cast<int64_t>(all_.runs.size() + more.run_of_labels[set] + 1);
    more.profile.label_sets[set] = {{.key = std::string(kRunLabel), .number = number}};
  }
  INGLE_TRY(sum_.add(more.profile));
  if (all_.runs.empty()) all_.types = more.types;
  all_.runs.insert(all_.runs.end(), more.runs.begin(), more.runs.end());
  all_.is_stored &= more.is_stored;
  samples_ += std::abs(as_double(more.column().total())) / more.sample_value;
  return {};
}

Runs RunsBuilder::finish() && {
  if (only_) return std::move(*only_);
  all_.profile = std::move(sum_).finish();
  for (const LabelSet& labels : all_.profile.label_sets)
    all_.run_of_labels.push_back(static_cast<uint32_t>(std::max<int64_t>(run_number_in(labels), 1) - 1));
  const double total = samples_ > 0 ? std::abs(as_double(all_.column().total())) : 0;
  if (total > 0) all_.sample_value = total / samples_;
  return std::move(all_);
}

}  // namespace ingle
