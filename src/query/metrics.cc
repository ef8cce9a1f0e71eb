#include "query/metrics.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "base/text.h"
#include "query/history.h"
#include "query/in_matches.h"
#include "query/metric_averages.h"
#include "query/metric_source.h"
#include "query/readings.h"

namespace ingle {
namespace {

struct Meaning {
  MetricInfo metric;
  Nanos last_start = -1;
  bool is_only_one = true;
};

using Meanings = std::map<std::string, Meaning, std::less<>>;  // By name.

void note_meaning(Meanings& all, const MetricInfo& metric, Nanos last_start) {
  Meaning& known = all.try_emplace(metric.name, Meaning{metric}).first->second;
  known.is_only_one &= known.metric == metric;
  if (last_start > known.last_start) known = {metric, last_start, known.is_only_one};
}

Meanings meanings_in(const Matches& scrapes, const Matches& profiles) {
  std::vector<Nanos> last_starts(scrapes.shapes.size(), -1);
  for (const Slice& slice : scrapes.slices)
    last_starts[slice.shape] = std::max(last_starts[slice.shape], slice.digest().last_start);
  Meanings all;
  for (size_t shape = 0; shape < last_starts.size(); ++shape) {
    for (const SampleType& type : scrapes.shapes[shape]->types) {
      const std::optional<MetricColumn> column = MetricColumn::of(type);
      if (column && last_starts[shape] >= 0) note_meaning(all, metric_of(*column), last_starts[shape]);
    }
  }
  if (std::any_of(profiles.slices.begin(), profiles.slices.end(),
                  [](const Slice& slice) { return slice.requests().profiles > 0; })) {
    note_meaning(all, requests_metric(), kMaxTime);
  }
  return all;
}

std::vector<std::string> warnings_of(const Query& query) {
  std::vector<std::string> warnings = query.damage();
  const Selector left_out = matchers_on_samples(query.selection().selector, query.matches());
  if (!left_out.matchers.empty()) {
    warnings.push_back(fmt::format("metrics are of whole processes, so {}, which picks samples, is left out",
                                   printable(left_out.text())));
  }
  return warnings;
}

std::string lack_of(std::string_view name, const Meanings& all) {
  std::vector<std::string> names;
  for (const auto& [known, meaning] : all) names.push_back(printable(known));
  return fmt::format("the selection has no metric {}; {}", in_quotes(name),
                     names.empty() ? "a scrape job names them under metrics" : "it has " + join(names, ", "));
}

// Some of a process's scrapes, or some of its profiles that have counts of requests.
struct Stretch {
  uint64_t process = 0;
  Nanos hour = 0;
  std::string_view kind;  // Of profile.
  const Slice* slice = nullptr;
  std::optional<size_t> column;  // Of scrapes.

  auto key() const { return std::tuple(process, hour, column.has_value(), kind); }
  Nanos covered() const {
    const Digest& digest = slice->digest();
    return digest.lengths / digest.profiles * (column ? digest.profiles : slice->requests().profiles);
  }
};

// Several kinds of profile, and the scrapes, may all have counted the same requests. For each process and hour, only
// what covers the most time is kept.
std::vector<Stretch> without_repeats(std::vector<Stretch> all) {
  std::sort(all.begin(), all.end(), [](const Stretch& a, const Stretch& b) { return a.key() < b.key(); });
  std::vector<Stretch> kept;
  size_t hour_begin = 0;
  double most = 0;
  for (size_t begin = 0, end = 0; begin < all.size(); begin = end) {
    double covered = 0;
    for (; end < all.size() && all[end].key() == all[begin].key(); ++end) covered += to_seconds(all[end].covered());
    if (kept.empty() || kept.back().process != all[begin].process || kept.back().hour != all[begin].hour) {
      hour_begin = kept.size();
    } else if (covered <= most) {
      continue;
    }
    most = covered;
    kept.resize(hour_begin);
    for (size_t i = begin; i < end; ++i) kept.push_back(all[i]);
  }
  std::stable_sort(kept.begin(), kept.end(), [](auto& a, auto& b) { return a.slice->part < b.slice->part; });
  return kept;
}

std::vector<Stretch> stretches_of(const MetricSource& source, const Matches& profiles) {
  std::vector<Stretch> all;
  const auto add = [&](const Matches& matches, const Slice& slice, std::optional<size_t> column) {
    all.push_back({matches.processes[slice.process].hash(), round_down(slice.digest().first_start, kHour),
                   matches.shapes[slice.shape]->name, &slice, column});
  };
  for (const Slice& slice : source.scrapes.slices) {
    if (!source.columns[slice.shape].empty()) add(source.scrapes, slice, source.columns[slice.shape][0].index);
  }
  const size_t scraped = all.size();
  if (source.metric != requests_metric()) return all;
  for (const Slice& slice : profiles.slices) {
    if (slice.requests().profiles > 0) add(profiles, slice, {});
  }
  return all.size() == scraped ? all : without_repeats(std::move(all));
}

bool needs_listing(const Stretch& stretch, bool by_hour) {
  const Slice& slice = *stretch.slice;
  const bool all_counted = stretch.column || slice.requests().profiles == slice.digest().profiles;
  return !all_counted || (!by_hour && slice.digest().profiles != 1);
}

Status add_readings(const Stretch& stretch, Kind kind, bool by_hour, RowReader& reader, std::vector<Reading>& out) {
  const Slice& slice = *stretch.slice;
  if (!needs_listing(stretch, by_hour)) {
    out.push_back(stretch.column ? reading_of(slice, kind, *stretch.column) : reading_of(slice, kind));
    if (!stretch.column) out.back().amount.add(slice.requests().sum);
    return {};
  }
  INGLE_ASSIGN(const std::span<const ProfileRow> rows, reader.rows(slice));
  for (const ProfileRow& row : rows) {
    if (stretch.column) out.push_back(Reading::of(kind, row.timing, total_in(row, *stretch.column)));
    if (!stretch.column && row.requests) out.push_back(Reading::of(kind, row.timing, *row.requests));
  }
  return {};
}

Result<History> history_of(Query& query, const std::vector<Stretch>& stretches, Kind kind, bool by_hour) {
  MemoryLoan loan(query.store().query_memory());
  uint64_t count = 0;
  for (const Stretch& stretch : stretches) count += by_hour ? 1 : stretch.slice->digest().profiles;
  INGLE_TRY(loan.grow_to(2 * count * sizeof(Reading)));

  std::map<uint64_t, std::vector<Reading>> by_process;
  RowReader reader(query.parts(), query.range());
  for (const Stretch& stretch : stretches) {
    if (needs_listing(stretch, by_hour)) reader.expect(*stretch.slice);
  }
  for (const Stretch& stretch : stretches) {
    INGLE_TRY(query.deadline().check());
    INGLE_TRY(add_readings(stretch, kind, by_hour, reader, by_process[stretch.process]));
  }
  History history{kind, query.range()};
  for (auto& [process, readings] : by_process) {
    put_in_order(readings, by_hour);
    if (!readings.empty()) history.processes.push_back({"", std::move(readings)});
  }
  return history;
}

Nanos fitting_step(const History& hours) {
  uint64_t totals = 0;
  for (const ProcessHistory& process : hours.processes) {
    for (const Reading& reading : process.readings) totals += reading.profiles;
  }
  return step_to_draw(hours, totals > kMostTotalsByDefault);
}

Status draw(Query& query, const MetricSource& source, MetricChart& chart) {
  const std::vector<Stretch> stretches = stretches_of(source, query.matches());
  const Kind kind = source.metric.form == MetricInfo::kLevel ? Kind::kGauge : Kind::kCounter;
  INGLE_ASSIGN(History history, history_of(query, stretches, kind, true));
  if (chart.step == 0) chart.step = fitting_step(history);
  if (source.metric.form == MetricInfo::kMean || source.metric.form == MetricInfo::kQuantile)
    return draw_averages(query, source, chart);
  if (chart.step % kHour != 0) {
    INGLE_ASSIGN(history, history_of(query, stretches, kind, false));
  }
  Timeline lines = timeline(history, chart.step);
  if (!lines.lines.empty()) chart.points = std::move(lines.lines[0].points);
  return {};
}

}  // namespace

Result<MetricList> list_metrics(Query& query) {
  INGLE_ASSIGN(const Matches scrapes, query.match_scrapes());
  MetricList list{.warnings = warnings_of(query)};
  for (const auto& [name, meaning] : meanings_in(scrapes, query.matches())) list.metrics.push_back(meaning.metric);
  return list;
}

Result<MetricChart> chart_metric(Query& query, std::string_view name, Nanos step) {
  INGLE_TRY(check_is_over_time(query));
  INGLE_ASSIGN(const Matches scrapes, query.match_scrapes());
  const Meanings all = meanings_in(scrapes, query.matches());
  MetricChart chart{.metric = {std::string(name)}, .step = step, .warnings = warnings_of(query)};
  if (const auto found = all.find(name); found == all.end()) {
    chart.warnings.push_back(lack_of(name, all));
  } else {
    chart.metric = found->second.metric;
    if (!found->second.is_only_one) {
      chart.warnings.push_back(
          fmt::format("{} has had several kinds, units or quantiles, and only the latest is shown", in_quotes(name)));
    }
  }
  INGLE_TRY(draw(query, MetricSource(scrapes, chart.metric), chart));
  return chart;
}

}  // namespace ingle
