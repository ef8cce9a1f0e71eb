#include "query/replicates.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "base/text.h"
#include "compare/runs.h"
#include "query/bill_replicas.h"
#include "query/by_label.h"
#include "query/readings.h"
#include "query/requests.h"

namespace ingle {
namespace {

constexpr size_t kFewestNodes = 3;
constexpr size_t kMostGroups = 12;
constexpr Nanos kMostSlices = 8;
constexpr Nanos kLongEnoughForHours = 6 * kHour;
// With request counts for less of the time, the work is not known.
constexpr double kLeastCountedShare = 0.8;

// Which run each profile belongs to.
struct Plan {
  bool is_billed = true;
  std::string kind = "selection";
  std::string label;  // By its value...
  std::map<std::string_view, int64_t> groups;
  Grain grain = Grain::kDays;  // ...or by time.
  Nanos first = 0;
  Nanos step = 0;

  int64_t run_of(const MatchedProcess& process, Nanos start) const {
    if (!label.empty()) return groups.at(process.value(label));
    return step == 0 ? 1 : 1 + (start - first) / step;
  }

  std::string name_of(int64_t run) const {
    std::vector<std::string> names;
    for (const auto& [value, group] : groups) {
      if (group == run) names.push_back(label + '=' + std::string(value));
    }
    constexpr size_t kMostNamed = 5;
    if (names.size() > kMostNamed) names = {names[0] + " and " + std::to_string(names.size() - 1) + " more"};
    return step == 0 ? join(names, ", ") : "the time from " + format_time(first + (run - 1) * step);
  }
};

template <class Visit>
void for_slices_of_type(const Query& query, Visit visit) {
  for (const Slice& slice : query.matches().slices) {
    if (query.type().column_in(*query.matches().shapes[slice.shape])) visit(slice);
  }
}

Result<Plan> plan_runs(Query& query) {
  Plan by_node{.label = label_of_processes(query)};
  Nanos first = kMaxTime;
  for_slices_of_type(query, [&](const Slice& slice) {
    by_node.groups[query.matches().processes[slice.process].value(by_node.label)] = 0;
    first = std::min(first, slice.digest().first_start);
  });
  size_t count = 0;
  for (auto& entry : by_node.groups) entry.second = static_cast<int64_t>(count++ % kMostGroups + 1);
  by_node.kind = count > kMostGroups ? "node group" : "node";
  if (count >= kFewestNodes) return by_node;
  if (count == 0 || query.selection().at) return Plan();

  INGLE_ASSIGN(const TimeRange time, query.extent(query.type()));
  const bool by_hours = time.length() >= kLongEnoughForHours;
  const Nanos unit = by_hours ? kHour : kSecond;
  first = round_down(std::min(first, time.from), unit);
  return Plan{.kind = "time slice",
              .grain = by_hours ? Grain::kHours : Grain::kProfiles,
              .first = first,
              .step = ((time.to - first) / kMostSlices / unit + 1) * unit};
}

// By run and process, as Run::seconds has them.
using Exposures = std::map<std::pair<int64_t, uint32_t>, double>;

Result<Exposures> exposures_of(Query& query, const Plan& plan) {
  const Kind kind = query.type().sample_type.kind;
  INGLE_ASSIGN(const int64_t divisor, query.divisor(query.type()));
  const auto unit = static_cast<double>(kind == Kind::kGauge ? divisor : kSecond);
  Exposures exposures;
  const auto add = [&](const Slice& slice, const Reading& reading) {
    const int64_t run = plan.run_of(query.matches().processes[slice.process], reading.start);
    const bool is_snapshot = query.selection().at && kind == Kind::kGauge;
    exposures[{run, slice.process}] += is_snapshot ? 1 : static_cast<double>(reading.measured) / unit;
    return Status();
  };
  if (plan.grain == Grain::kProfiles) {
    INGLE_TRY(query.list_profiles(query.type(), [&](const Slice& slice, const ProfileRow& row) {
      return add(slice, Reading::of(kind, row.timing, int64_t{0}));
    }));
  } else {
    for_slices_of_type(query, [&](const Slice& slice) { (void)add(slice, reading_of(slice, kind)); });
  }
  return exposures;
}

// By process, for each unit of its exposure, of which `seconds` has the sums. A few that have no count are taken to be
// as busy as the others. All are 0 if too many have none.
Result<std::vector<double>> request_rates(Query& query, const std::vector<double>& seconds) {
  INGLE_ASSIGN(std::vector<ProcessRequests> served, requests_served(query));
  std::erase_if(served, [&](const ProcessRequests& one) { return !one.requests || seconds[one.process] == 0; });
  double counted = 0;
  double requests = 0;
  for (const ProcessRequests& one : served) {
    counted += seconds[one.process];
    requests += one.requests.value_or(0);
  }
  if (counted <= kLeastCountedShare * std::accumulate(seconds.begin(), seconds.end(), 0.0))
    return std::vector<double>(seconds.size());
  std::vector<double> rates(seconds.size(), requests / counted);
  for (const ProcessRequests& one : served) rates[one.process] = one.requests.value_or(0) / seconds[one.process];
  return rates;
}

// By process. See replica_shares().
std::vector<double> replicas_of(const Query& query) {
  if (query.selection().at) return std::vector(query.matches().processes.size(), 1.0);
  std::vector<std::vector<Reading>> processes(query.matches().processes.size());
  for_slices_of_type(query, [&](const Slice& slice) {
    processes[slice.process].push_back(reading_of(slice, query.type().sample_type.kind));
  });
  for (std::vector<Reading>& readings : processes) put_in_order(readings, true);
  return replica_shares(processes);
}

// A selection with no profiles has one run all the same, which tells of its range.
Result<std::map<int64_t, Run>> describe_runs(Query& query, const Plan& plan) {
  INGLE_ASSIGN(const Exposures exposures, exposures_of(query, plan));
  std::vector<double> of_process(query.matches().processes.size());
  for (const auto& [key, seconds] : exposures) of_process[key.second] += seconds;
  const bool is_gauge = query.type().sample_type.kind == Kind::kGauge;
  std::vector<double> rates(of_process.size());
  if (!is_gauge || (plan.is_billed && !query.selection().at)) {
    INGLE_ASSIGN(rates, request_rates(query, of_process));
  }
  INGLE_ASSIGN(const int64_t divisor, query.divisor(query.type()));
  const double seconds_in_unit = is_gauge ? to_seconds(divisor) : 1;
  const std::vector<double> replicas = plan.is_billed ? replicas_of(query) : std::vector<double>(of_process.size());

  std::map<int64_t, Run> runs;
  double all = 0;
  for (const auto& [key, seconds] : exposures) {
    const auto [number, process] = key;
    Run& run = runs[number];
    const double present = replicas[process] * seconds / of_process[process];
    run.seconds += seconds;
    run.work += is_gauge ? 0 : seconds * rates[process];
    run.replicas += present;
    run.requests += present * rates[process] / seconds_in_unit;
    all += seconds;
  }
  if (runs.empty()) runs[1];
  for (auto& [number, run] : runs) {
    run.name = plan.name_of(number);
    run.kind = plan.kind;
    if (all > 0) run.part = run.seconds / all;
    // One profile is not the fleet of its time.
    if (plan.is_billed && !query.selection().profile) run.range = query.range();
  }
  return runs;
}

Result<Merged> merge_by(const Plan& plan, Query& query, Detail detail, const Filter& filter) {
  // How many objects were sampled is known only from their bytes, and how many delays from the contentions.
  const std::string& type = query.type().sample_type.name;
  MergeOptions options{.detail = detail,
                       .labels = std::vector{std::string(kRunLabel)},
                       .whole_kind = type.ends_with("_objects") || type == "delay",
                       .filter = filter};
  options.division = {plan.label, plan.grain,
                      [&](const Found& found) { return plan.run_of(found.process, found.start); }};
  INGLE_ASSIGN(Merged merged, merge(query, options));
  INGLE_ASSIGN(auto runs, describe_runs(query, plan));
  std::vector<LabelSet>& sets = merged.profile.label_sets;
  for (LabelSet& set : sets) {
    if (const auto run = runs.extract(run_number_in(set))) set = labels_of(run.mapped(), run.key());
  }
  for (const auto& [number, without_samples] : runs) sets.push_back(labels_of(without_samples, number));
  return merged;
}

}  // namespace

Result<Merged> merge_as_runs(Query& query, Detail detail, const Filter& filter) {
  INGLE_ASSIGN(const Plan plan, plan_runs(query));
  return merge_by(plan, query, detail, filter);
}

Result<Merged> merge_as_one_run(Query& query, Detail detail, const Filter& filter) {
  return merge_by({.is_billed = false}, query, detail, filter);
}

}  // namespace ingle
