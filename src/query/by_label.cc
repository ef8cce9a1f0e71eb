#include "query/by_label.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "query/labels.h"

namespace ingle {
namespace {

Status check_label(const Query& query, const std::string& label) {
  const LabelCounts counts = count_labels(query.matches());
  if (counts.empty() || counts.contains(label) || is_on_samples(query, label)) return {};
  std::vector<std::string> names = sample_label_names(query);
  for (const auto& [name, values] : counts) names.push_back(printable(name));
  return fail(Fault::kUsage,
              fmt::format("the selection has no label {}; it has {}", in_quotes(label), join(names, ", ")));
}

// For each group of processes, its summary as if it were the whole selection.
Result<std::map<std::string, Summary, std::less<>>> summarize_groups(Query& query, const std::string& label) {
  INGLE_ASSIGN(History all, query.history(query.type(), label));
  std::map<std::string, History> groups;
  for (ProcessHistory& process : all.processes) {
    groups.try_emplace(process.group, History{all.kind, all.range})
        .first->second.processes.push_back(std::move(process));
  }
  std::map<std::string, Summary, std::less<>> summaries;
  for (const auto& [value, history] : groups) summaries[value] = summarize(history);
  return summaries;
}

// The value of one sample, if the type is the one that was sampled, or counts samples.
double sample_size(const Query& query) {
  const Period period = query.period();
  const SampleType& type = query.type().sample_type;
  if (type.name == "samples") return 1;
  return type.kind == Kind::kCounter && period.unit == type.unit ? static_cast<double>(period.length) : 0;
}

struct Candidate {
  std::tuple<double, Nanos, uint64_t, uint64_t> rank;  // Lowest first.
  const MatchedProcess* process;
  Timing timing;
  uint64_t body_hash;
  Number total;

  bool operator<(const Candidate& other) const { return rank < other.rank; }
};

// Keeps the first `count` of any number of profiles, in a heap.
class Shortlist {
 public:
  Shortlist(ProfileOrder order, size_t count) : order_(order), count_(count) {}

  void offer(const MatchedProcess& process, const ProfileRow& row, Number total) {
    const Nanos start = row.timing.start;
    const double weight = order_ == ProfileOrder::kHeaviest ? -std::abs(as_double(total)) : 0;
    heap_.push_back(
        {{weight, order_ == ProfileOrder::kOldest ? start : -start, process.table->hash(process.id), row.body_hash},
         &process,
         row.timing,
         row.body_hash,
         total});
    std::push_heap(heap_.begin(), heap_.end());
    if (heap_.size() <= count_) return;
    std::pop_heap(heap_.begin(), heap_.end());
    heap_.pop_back();
  }

  std::vector<StoredProfile> from(size_t offset) && {
    std::sort_heap(heap_.begin(), heap_.end());
    std::vector<StoredProfile> profiles;
    for (size_t i = offset; i < heap_.size(); ++i) {
      const auto& [rank, process, timing, body_hash, total] = heap_[i];
      profiles.push_back({{timing.start, process->table->hash(process->id), body_hash},
                          process->table->labels(process->id),
                          timing,
                          total});
    }
    return profiles;
  }

 private:
  ProfileOrder order_;
  size_t count_;
  std::vector<Candidate> heap_;
};

}  // namespace

std::string label_of_processes(const Query& query) {
  const LabelCounts counts = count_labels(query.matches());
  for (const char* name : {"node", "instance", "host", "hostname", "pod"}) {
    if (counts.contains(name) && counts.at(name).size() > 1) return name;
  }
  const auto most = std::max_element(counts.begin(), counts.end(),
                                     [](const auto& a, const auto& b) { return a.second.size() < b.second.size(); });
  return std::string(most == counts.end() ? "instance" : most->first);
}

Result<BrokenDown> break_down(Query& query, const Topic& topic, std::string label, size_t limit) {
  if (label.empty()) label = label_of_processes(query);
  INGLE_TRY(check_label(query, label));
  INGLE_ASSIGN(const Tallies tallies, tally(query, query.type(), {topic, label}));
  if (!tallies.has_all_values) return too_many_values(label);
  INGLE_ASSIGN(const auto summaries, summarize_groups(query, label));
  INGLE_ASSIGN(const int64_t divisor, query.divisor(query.type()));

  const bool on_samples = is_on_samples(query, label);
  std::map<std::string_view, std::pair<BreakdownRow, Tally>> by_value;
  for (const auto& [own, group] : tallies.groups) {
    const Summary& summary = summaries.at(own);
    const double whole_level =
        query.selection().at ? group.whole.at(0).rounded() : summary.coverage->rate.value_or(as_double(summary.total));
    for (const auto& [value, by_time] : group.values) {
      auto& [row, sum] = by_value[value];
      sum.matched.add(by_time.at(0).matched);
      sum.selected.add(by_time.at(0).selected);
      row.level += whole_level * ratio(by_time.at(0).matched, group.whole.at(0));
      // Endpoints are not meant to be alike in size. Processes that replace each other count as one.
      const double exposure =
          query.selection().at ? static_cast<double>(summary.profiles) : summary.coverage->covered_seconds;
      if (!on_samples) row.process_level = by_time.at(0).matched.rounded() / exposure;
      row.processes += summary.coverage->processes;
      row.profiles += summary.profiles;
    }
  }
  std::vector<BreakdownRow> rows;
  const double one_sample = sample_size(query);
  for (auto& [value, entry] : by_value) {
    BreakdownRow& row = rows.emplace_back(std::move(entry.first));
    row.value = value;
    row.total = entry.second.matched.divided_by(divisor);
    row.share = ratio(entry.second.matched, entry.second.selected);
    row.samples = one_sample > 0 ? std::abs(entry.second.selected.rounded()) / one_sample : 0;
  }
  INGLE_ASSIGN(Summary summary, summary_of(query, query.type(), tallies.matched));
  return BrokenDown{std::move(summary), rank_breakdown(std::move(label), std::move(rows), limit)};
}

Result<std::vector<StoredProfile>> single_profiles(Query& query, const Topic& topic, ProfileOrder order, size_t offset,
                                                   size_t limit) {
  const ProfileType type = query.type();
  Shortlist shortlist(order, offset + limit);
  const auto by_total = [&](const Slice& slice, const ProfileRow& row) {
    const size_t column = *type.column_in(*query.matches().shapes[slice.shape]);
    shortlist.offer(query.matches().processes[slice.process], row, total_in(row, column));
    return Status();
  };
  TallyKeeper keeper(query, topic);
  const auto by_samples = [&](const Found& found) -> Status {
    Sum matched;
    INGLE_TRY(keeper.measure(found, type,
                             [&](std::string_view /*labels*/, const Tally& part) { matched.add(part.matched); }));
    const int64_t weight = query.weight(found.portion, *type.column_in(found.portion.shape));
    shortlist.offer(found.process, *found.portion.profile, matched.divided_by(weight));
    return {};
  };
  const bool reads_vectors = !topic.is_everything() || query.picks_samples();
  INGLE_TRY(reads_vectors ? query.scan({&type, 1}, {Grain::kProfiles}, by_samples)
                          : query.list_profiles(type, by_total));
  return std::move(shortlist).from(offset);
}

}  // namespace ingle
