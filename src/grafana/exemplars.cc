#include "grafana/exemplars.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "query/in_matches.h"

namespace ingle::grafana {
namespace {

// About what an entry of a map takes, with its exemplar.
constexpr uint64_t kBytesPerCell = 1024;

// An Exemplar before it is known to be worth a copy.
struct Candidate {
  const MatchedProcess& process;
  const ProfileRow& row;
  uint32_t group = 0;
  std::string_view span_id;
  std::string_view trace_id;
  int64_t value = 0;
};

int64_t value_of(const Sum& amount, const ProfileRow& row, bool is_gauge) {
  const Number value = amount.divided_by(is_gauge ? row.timing.interval : 1);
  const auto* integer = std::get_if<int64_t>(&value);
  return integer != nullptr ? *integer : std::llround(std::clamp(as_double(value), -0x1p62, 0x1p62));
}

Status visit_candidates(Measurer& measurer, Individual individual,
                        const std::function<Status(const Candidate&)>& visit) {
  const bool is_gauge = measurer.is_gauge();
  if (individual == Individual::kProfile && !measurer.needs_vectors()) {
    return measurer.visit_totals(Grain::kProfiles, [&](const MatchedProcess& process, const Reading& reading,
                                                       const ProfileRow* row) {
      return visit({process, *row, measurer.groups().of(process), "", "", value_of(reading.amount, *row, is_gauge)});
    });
  }
  std::vector<std::string> labels;
  if (individual == Individual::kSpan) labels = {std::string(kSpanLabel), std::string(kTraceLabel)};
  const auto add_up = [&](const Found& found, const std::vector<Measurer::Share>& shares) -> Status {
    std::map<std::tuple<uint32_t, std::string, std::string>, Sum> sums;
    for (const Measurer::Share& share : shares) {
      if (individual == Individual::kProfile) {
        sums[{share.group, "", ""}].add(share.amount);
      } else if (const std::string span = sample_value(share.labels, kSpanLabel); !span.empty()) {
        sums[{share.group, span, sample_value(share.labels, kTraceLabel)}].add(share.amount);
      }
    }
    const ProfileRow& row = *found.portion.profile;
    for (const auto& [key, sum] : sums) {
      const auto& [group, span, trace] = key;
      INGLE_TRY(visit({found.process, row, group, span, trace, value_of(sum, row, is_gauge)}));
    }
    return {};
  };
  return measurer.visit_shares(Grain::kProfiles, labels, add_up);
}

void keep_heavier(Exemplar& kept, bool is_first, const Candidate& other, const Groups& groups) {
  if (!is_first && other.value <= kept.value) return;
  kept = {{other.row.timing.start, other.process.hash(), other.row.body_hash},
          std::string(other.span_id),
          std::string(other.trace_id),
          other.value,
          other.process.table->labels(other.process.id)};
  for (const auto& label : groups.labels(other.group)) kept.labels.erase(label.first);
}

// Also notes the size of each group.
Result<std::vector<double>> bucket_bounds(Measurer& measurer, Individual individual,
                                          std::map<uint32_t, double>& sizes) {
  double lowest = HUGE_VAL;
  double highest = -HUGE_VAL;
  INGLE_TRY(visit_candidates(measurer, individual, [&](const Candidate& one) {
    const auto value = static_cast<double>(one.value);
    lowest = std::min(lowest, value);
    highest = std::max(highest, value);
    sizes[one.group] += std::abs(value);
    return Status();
  }));
  std::vector<double> bounds(sizes.empty() ? 0 : Heatmap::kBuckets);
  const double height = std::max(std::ceil((highest - lowest) / Heatmap::kBuckets), 1.0);
  for (size_t i = 0; i < bounds.size(); ++i) bounds[i] = lowest + height * static_cast<double>(i);
  return bounds;
}

Result<Heatmap> draw_heatmap(Measurer& measurer, const Steps& steps, int64_t limit, Individual individual,
                             bool with_exemplars) {
  Heatmap heatmap;
  std::map<uint32_t, double> sizes;
  INGLE_ASSIGN(heatmap.lower_bounds, bucket_bounds(measurer, individual, sizes));
  std::map<uint32_t, size_t> series_of_group;
  for (const uint32_t group : largest_groups(sizes, measurer.groups(), limit)) {
    series_of_group[group] = heatmap.series.size();
    heatmap.series.push_back({measurer.groups().labels(group)});
  }

  std::map<std::tuple<size_t, Nanos, size_t>, std::pair<int32_t, Exemplar>> cells;  // By series, slot and bucket.
  MemoryLoan memory(measurer.query().store().query_memory());
  const std::vector<double>& bounds = heatmap.lower_bounds;
  INGLE_TRY(visit_candidates(measurer, individual, [&](const Candidate& one) {
    const auto series = series_of_group.find(one.group);
    if (series == series_of_group.end()) return Status();
    const size_t bucket =
        std::upper_bound(bounds.begin(), bounds.end(), static_cast<double>(one.value)) - bounds.begin() - 1;
    auto& cell = cells[{series->second, steps.end_of(steps.number(one.row.timing.start)), bucket}];
    if (with_exemplars) keep_heavier(cell.second, cell.first == 0, one, measurer.groups());
    ++cell.first;
    return memory.grow_to(cells.size() * kBytesPerCell);
  }));

  for (auto& [key, cell] : cells) {
    const auto [series, end, bucket] = key;
    std::vector<Heatmap::Slot>& slots = heatmap.series[series].slots;
    if (slots.empty() || slots.back().end != end) slots.push_back({end, std::vector<int32_t>(Heatmap::kBuckets)});
    slots.back().counts[bucket] = cell.first;
    if (with_exemplars) slots.back().exemplars.push_back(std::move(cell.second));
  }
  return heatmap;
}

}  // namespace

Result<std::map<std::pair<uint32_t, int64_t>, Exemplar>> heaviest_exemplars(Measurer& measurer, const Steps& steps,
                                                                            Individual individual) {
  std::map<std::pair<uint32_t, int64_t>, Exemplar> heaviest;
  MemoryLoan memory(measurer.query().store().query_memory());
  INGLE_TRY(visit_candidates(measurer, individual, [&](const Candidate& one) {
    const auto [entry, is_new] = heaviest.try_emplace({one.group, steps.number(one.row.timing.start)});
    keep_heavier(entry->second, is_new, one, measurer.groups());
    return memory.grow_to(heaviest.size() * kBytesPerCell);
  }));
  return heaviest;
}

Result<Heatmap> select_heatmap(const Context& context, const ChartQuestion& asked, Individual individual,
                               bool with_exemplars) {
  INGLE_ASSIGN(const Subset subset, Subset::of(context, asked.question));
  return with_query(context.store, subset.choice.selection, context.deadline, [&](Query& query) -> Result<Heatmap> {
    INGLE_ASSIGN(const Steps steps, Steps::of(query, asked.step, context.limits));
    Measurer measurer(query, subset, asked.question.call_site, asked.group_by);
    return draw_heatmap(measurer, steps, asked.limit, individual, with_exemplars);
  });
}

}  // namespace ingle::grafana
