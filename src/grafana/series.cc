#include "grafana/series.h"

#include <algorithm>
#include <cmath>

#include "query/readings.h"
#include "query/tally.h"

namespace ingle::grafana {
namespace {

// About what a step of a series takes: in a map, as a point, and in the reply.
constexpr uint64_t kBytesPerPoint = 200;

// A level that is a whole number should not show the rounding errors of its averaging.
double without_noise(double level) {
  return std::abs(level - std::round(level)) <= std::abs(level) * 1e-12 ? std::round(level) : level;
}

// The totals of profiles say when a group of processes was there, and how high it stood. Where not all their samples
// count, or those fall into several groups, vectors give each group's share.
class Chart {
 public:
  Chart(Measurer& measurer, const Steps& steps, bool average)
      : measurer_(measurer),
        steps_(steps),
        average_(average),
        draws_levels_(measurer.is_gauge() && !average),
        splits_readings_(draws_levels_ && measurer.needs_vectors() && steps.grain() == Grain::kProfiles),
        memory_(measurer.query().store().query_memory()) {}

  Status read() {
    INGLE_TRY(
        measurer_.visit_totals(steps_.grain(), [&](const MatchedProcess& process, const Reading& reading,
                                                   const ProfileRow* /*row*/) { return add_total(process, reading); }));
    if (draws_levels_ && !splits_readings_) find_levels();
    if (measurer_.needs_vectors()) {
      return measurer_.visit_shares(steps_.grain(), {},
                                    [&](const Found& found, const auto& shares) { return add_shares(found, shares); });
    }
    for (const auto& [group, whole] : wholes_) shares_[group][group] = whole.amounts;
    return {};
  }

  std::map<uint32_t, double> sizes() const {
    std::map<uint32_t, double> sizes;
    for (const auto& [group, by_processes] : shares_) {
      for (const auto& [processes, sums] : by_processes) {
        for (const auto& [step, sum] : sums) sizes[group] += std::abs(sum.rounded());
      }
    }
    return sizes;
  }

  // By step. Once for each group.
  Result<std::map<int64_t, double>> values(uint32_t group) {
    std::map<int64_t, double> values = !draws_levels_     ? sums(group)
                                       : splits_readings_ ? own_levels(group)
                                                          : levels(group);
    INGLE_TRY(take_memory(values.size() * kBytesPerPoint));
    return values;
  }

 private:
  // All the samples of the processes that are in one group.
  struct Whole {
    Steps::Sums amounts;
    std::map<int64_t, int64_t> weights;  // What an average is divided by.
    std::map<int64_t, double> levels;
  };

  Status take_memory(uint64_t bytes) { return memory_.grow_to(bytes_ += bytes); }

  // Averages are of whole profiles, and hours are only known by their start.
  Status add(Steps::Sums& sums, Nanos start, TimeRange time, const Sum& amount) {
    const size_t size = sums.size();
    steps_.spread(sums, average_ || steps_.grain() != Grain::kProfiles ? TimeRange{start, start + 1} : time, amount);
    return take_memory((sums.size() - size) * kBytesPerPoint);
  }

  Status add_total(const MatchedProcess& process, const Reading& reading) {
    const uint32_t group = measurer_.groups().of(process);
    Whole& whole = wholes_[group];
    if (average_) {
      int64_t& weight = whole.weights[steps_.number(reading.start)];
      weight = std::min(weight, kMaxTime) +
               (measurer_.is_gauge() ? reading.measured : static_cast<int64_t>(reading.profiles));
    }
    if (draws_levels_) {
      ProcessHistory& history = histories_[&process];
      if (history.readings.empty()) history.group = std::to_string(group);
      history.readings.push_back(reading);
      INGLE_TRY(take_memory(2 * sizeof(Reading)));
    }
    return add(whole.amounts, reading.start, reading.time, reading.amount);
  }

  Status add_shares(const Found& found, const std::vector<Measurer::Share>& shares) {
    const Kind kind = measurer_.is_gauge() ? Kind::kGauge : Kind::kCounter;
    const ProfileRow* row = found.portion.profile;
    const TimeRange time = row != nullptr ? Reading::of(kind, row->timing, {}).time : TimeRange();
    const uint32_t processes = measurer_.groups().of(found.process);
    for (const Measurer::Share& share : shares) {
      INGLE_TRY(add(shares_[share.group][processes], found.start, time, share.amount));
      if (splits_readings_) readings_[share.group][&found.process][found.start].add(share.amount);
    }
    return take_memory(splits_readings_ ? shares.size() * sizeof(Reading) : 0);
  }

  // By the group of the histories, and by step. A timeline's steps count from time 0, so the origin is moved there.
  std::map<std::string, std::map<int64_t, double>> levels_of(std::vector<ProcessHistory> processes) const {
    const auto moved = [&](TimeRange time) {
      return TimeRange{time.from - steps_.origin(), time.to - steps_.origin()};
    };
    for (ProcessHistory& process : processes) {
      for (Reading& reading : process.readings) {
        reading.start -= steps_.origin();
        reading.time = moved(reading.time);
      }
      put_in_order(process.readings, steps_.grain() != Grain::kProfiles);
    }
    const History history{Kind::kGauge, moved(measurer_.query().range()), std::move(processes)};
    std::map<std::string, std::map<int64_t, double>> levels;
    for (const Timeline::Line& line : timeline(history, steps_.length()).lines) {
      for (const Timeline::Point& point : line.points) {
        if (std::isfinite(point.value)) levels[line.group][point.time / steps_.length()] = without_noise(point.value);
      }
    }
    return levels;
  }

  void find_levels() {
    std::vector<ProcessHistory> processes;
    processes.reserve(histories_.size());
    for (auto& entry : histories_) processes.push_back(std::move(entry.second));
    for (auto& [group, levels] : levels_of(std::move(processes)))
      wholes_.at(static_cast<uint32_t>(std::stoul(group))).levels = std::move(levels);
  }

  // As if the profiles had only the group's samples.
  std::map<int64_t, double> own_levels(uint32_t group) {
    std::vector<ProcessHistory> processes;
    for (auto& [process, amounts] : readings_.at(group)) {
      processes.push_back({"", histories_.at(process).readings});
      for (Reading& reading : processes.back().readings) {
        const auto own = amounts.extract(reading.start);
        reading.amount = own ? own.mapped() : Sum();
      }
    }
    return levels_of(std::move(processes))[""];
  }

  // Roll-ups mix processes, so a group gets its share of their level. A step that the level is only held over has the
  // share of the one before.
  std::map<int64_t, double> levels(uint32_t group) const {
    std::map<int64_t, double> values;
    for (const auto& [processes, shares] : shares_.at(group)) {
      const Whole& whole = wholes_.at(processes);
      for (const auto& [step, level] : whole.levels) {
        auto measured = whole.amounts.upper_bound(step);
        if (measured != whole.amounts.begin()) --measured;
        const auto share = shares.find(measured->first);
        values[step] += share == shares.end() ? 0 : level * ratio(share->second, measured->second);
      }
    }
    for (auto& entry : values) entry.second = without_noise(entry.second);
    return values;
  }

  std::map<int64_t, double> sums(uint32_t group) const {
    std::map<int64_t, std::pair<Sum, int64_t>> cells;  // With their weights.
    for (const auto& [processes, shares] : shares_.at(group)) {
      const Whole& whole = wholes_.at(processes);
      for (const auto& entry : whole.amounts) cells[entry.first];
      for (const auto& [step, weight] : whole.weights) {
        cells[step].second = std::min(cells[step].second, kMaxTime) + std::min(weight, kMaxTime);
      }
      for (const auto& [step, sum] : shares) cells[step].first.add(sum);
    }
    std::map<int64_t, double> values;
    for (const auto& [step, cell] : cells)
      values[step] = as_double(cell.first.divided_by(std::max<int64_t>(cell.second, 1)));
    return values;
  }

  Measurer& measurer_;
  const Steps& steps_;
  bool average_;
  bool draws_levels_;
  bool splits_readings_;
  MemoryLoan memory_;
  uint64_t bytes_ = 0;
  std::map<uint32_t, Whole> wholes_;  // By the group of the processes.
  std::map<uint32_t, std::map<uint32_t, Steps::Sums>>
      shares_;  // By the group of the samples, and then of the processes.
  std::map<const MatchedProcess*, ProcessHistory> histories_;
  std::map<uint32_t, std::map<const MatchedProcess*, std::map<Nanos, Sum>>> readings_;  // By group, process and start.
};

Result<std::vector<TimeSeries>> draw(Measurer& measurer, const Steps& steps, const SeriesQuestion& asked) {
  Chart chart(measurer, steps, asked.average);
  INGLE_TRY(chart.read());
  std::map<std::pair<uint32_t, int64_t>, Exemplar> exemplars;
  if (asked.exemplars) {
    INGLE_ASSIGN(exemplars, heaviest_exemplars(measurer, steps, *asked.exemplars));
  }
  std::vector<TimeSeries> all;
  for (const uint32_t group : largest_groups(chart.sizes(), measurer.groups(), asked.chart.limit)) {
    INGLE_TRY(measurer.query().deadline().check());
    INGLE_ASSIGN(const auto values, chart.values(group));
    TimeSeries& series = all.emplace_back(TimeSeries{measurer.groups().labels(group)});
    for (const auto& [step, value] : values) {
      series.points.push_back({steps.end_of(step), value});
      if (auto found = exemplars.extract({group, step}))
        series.points.back().exemplars.push_back(std::move(found.mapped()));
    }
  }
  return all;
}

}  // namespace

Result<std::vector<TimeSeries>> select_series(const Context& context, const SeriesQuestion& asked) {
  INGLE_ASSIGN(const Subset subset, Subset::of(context, asked.chart.question));
  const auto answer = [&](Query& query) -> Result<std::vector<TimeSeries>> {
    INGLE_ASSIGN(const Steps steps, Steps::of(query, asked.chart.step, context.limits));
    Measurer measurer(query, subset, asked.chart.question.call_site, asked.chart.group_by);
    return draw(measurer, steps, asked);
  };
  return with_query(context.store, subset.choice.selection, context.deadline, answer);
}

}  // namespace ingle::grafana
