#include "query/metric_averages.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/time_ranges.h"
#include "base/number_bytes.h"
#include "query/readings.h"

namespace ingle {
namespace {

// How many observations are below `value`, and if `or_at`, exactly at it.
double count_below(std::span<const HistogramBucket> buckets, double value, bool or_at) {
  double count = 0;
  for (const HistogramBucket& bucket : buckets) {
    if (bucket.lower < bucket.upper && std::isfinite(bucket.upper)) {
      count += bucket.count * std::clamp((value - bucket.lower) / (bucket.upper - bucket.lower), 0.0, 1.0);
    } else if (bucket.lower < value || (or_at && bucket.lower == value)) {
      count += bucket.count;
    }
  }
  return count;
}

// For each step, one sum for each slot. A mean has the two slots below, and a quantile one for each distinct bucket.
class StepSums {
 public:
  static constexpr size_t kSum = 0;
  static constexpr size_t kCount = 1;

  StepSums(Query& query, const MetricSource& source, Nanos step)
      : source_(source), step_(step), end_(query.range().to), memory_(query.store().query_memory()) {
    std::map<std::pair<double, double>, size_t> known;
    for (const std::vector<MetricSource::Column>& columns : source.columns) {
      std::vector<size_t>& slots = slots_.emplace_back();
      for (const auto& [index, column] : columns) {
        slots.push_back(column.role == MetricColumn::kSum ? kSum : kCount);
        if (column.role != MetricColumn::kBucket) continue;
        slots.back() = known.try_emplace({column.lower, column.upper}, known.size()).first->second;
        if (slots.back() == buckets_.size()) buckets_.push_back({column.lower, column.upper});
      }
    }
  }

  Status add_digest(const Slice& slice) {
    values_.clear();
    for (const MetricSource::Column& column : source_.columns[slice.shape])
      values_.push_back(slice.digests->amount(slice.digest(), column.index).rounded());
    return spread(slice.shape, {slice.digest().first_start, slice.digest().end});
  }

  Status add_row(uint32_t shape, const ProfileRow& row) {
    values_.clear();
    Cursor totals(row.totals);
    size_t next = 0;
    for (const MetricSource::Column& column : source_.columns[shape]) {
      for (; next < column.index; ++next) read_number(totals);
      values_.push_back(as_double(read_number(totals)));
      ++next;
    }
    return spread(shape, {row.timing.start, row.timing.end()});
  }

  void draw_means(MetricChart& chart) const {
    for (const auto& [time, sums] : steps_) {
      if (sums[kCount] > 0) chart.points.push_back({time, sums[kSum] / sums[kCount]});
    }
  }

  void draw_quantiles(MetricChart& chart) const {
    bool is_bound = false;
    for (const auto& [time, sums] : steps_) {
      std::vector<HistogramBucket> filled;
      double all = 0;
      double endless = 0;
      for (size_t slot = 0; slot < buckets_.size(); ++slot) {
        if (sums[slot] <= 0) continue;
        filled.push_back({buckets_[slot].lower, buckets_[slot].upper, sums[slot]});
        all += sums[slot];
        if (std::isinf(buckets_[slot].upper)) endless += sums[slot];
      }
      if (!filled.empty()) chart.points.push_back({time, quantile_of(filled, source_.metric.quantile)});
      is_bound |= all - endless < source_.metric.quantile * all;
    }
    if (is_bound) chart.warnings.emplace_back("some points are past the histogram's last bucket, and are lower bounds");
  }

 private:
  Status spread(uint32_t shape, TimeRange time) {
    const size_t slot_count = std::max(kCount + 1, buckets_.size());
    for (Nanos start = round_down(time.from, step_); start < std::min(time.to, end_); start += step_) {
      const double part =
          static_cast<double>(overlap(time, {start, start + step_})) / static_cast<double>(time.length());
      std::vector<double>& sums = steps_.try_emplace(start, slot_count).first->second;
      for (size_t i = 0; i < values_.size(); ++i) sums[slots_[shape][i]] += values_[i] * part;
    }
    return memory_.grow_to(steps_.size() * slot_count * sizeof(double));
  }

  const MetricSource& source_;
  Nanos step_;
  Nanos end_;
  MemoryLoan memory_;
  std::vector<std::vector<size_t>> slots_;  // By shape, for each of the source's columns.
  std::vector<HistogramBucket> buckets_;    // By slot, without counts.
  std::vector<double> values_;              // Of the scrapes in hand, for each of the source's columns.
  std::map<Nanos, std::vector<double>> steps_;
};

}  // namespace

double quantile_of(std::span<const HistogramBucket> buckets, double quantile) {
  std::vector<double> bounds;
  for (const HistogramBucket& bucket : buckets) {
    bounds.push_back(bucket.lower);
    if (std::isfinite(bucket.upper)) bounds.push_back(bucket.upper);
  }
  std::sort(bounds.begin(), bounds.end());
  const double rank = quantile * count_below(buckets, bounds.back(), true);
  const auto high = std::partition_point(bounds.begin(), bounds.end() - 1,
                                         [&](double bound) { return count_below(buckets, bound, true) < rank; });
  const double up_to_high = count_below(buckets, *high, false);
  if (high == bounds.begin() || up_to_high <= rank) return *high;
  const double low = *std::prev(high);
  const double up_to_low = count_below(buckets, low, true);
  return low + (*high - low) * (rank - up_to_low) / (up_to_high - up_to_low);
}

Status draw_averages(Query& query, const MetricSource& source, MetricChart& chart) {
  StepSums sums(query, source, chart.step);
  RowReader reader(query.parts(), query.range());
  // Within one step it makes no difference when each scrape was.
  const auto is_in_one_step = [&](const Digest& digest) {
    return chart.step % kHour == 0 || digest.end <= round_down(digest.first_start, chart.step) + chart.step;
  };
  for (const Slice& slice : source.scrapes.slices) {
    if (!source.columns[slice.shape].empty() && !is_in_one_step(slice.digest())) reader.expect(slice);
  }
  for (const Slice& slice : source.scrapes.slices) {
    if (source.columns[slice.shape].empty()) continue;
    INGLE_TRY(query.deadline().check());
    if (is_in_one_step(slice.digest())) {
      INGLE_TRY(sums.add_digest(slice));
      continue;
    }
    INGLE_ASSIGN(const std::span<const ProfileRow> rows, reader.rows(slice));
    for (const ProfileRow& row : rows) INGLE_TRY(sums.add_row(slice.shape, row));
  }
  source.metric.form == MetricInfo::kMean ? sums.draw_means(chart) : sums.draw_quantiles(chart);
  return {};
}

}  // namespace ingle
