#include "compare/changes/ratio.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/median.h"

namespace ingle::changes {
namespace {

// No hour is taken to be more exact than 0.3%.
constexpr double kLeastVariance = 1e-5;
// An hour is a spike if it is so many deviations from the median of the five around it.
constexpr double kDeviationsOfSpike = 4.5;
// Hours with fewer samples say little of the scatter.
constexpr double kFewestSamples = 4;
// The median of the square of a standard normal variable.
constexpr double kMedianSquare = 0.455;

double sum_of(const Hourly& values) { return std::accumulate(values.begin(), values.end(), 0.0); }

// It keeps steps, and drops what lasts one or two points.
std::vector<double> running_median(const std::vector<double>& values) {
  constexpr size_t kWidth = 5;
  std::vector<double> medians = values;
  for (size_t i = 0; values.size() >= kWidth && i < values.size(); ++i) {
    const double* v = &values[std::clamp<size_t>(i, 2, values.size() - 3) - 2];
    // The least and the greatest of the first four are not the median.
    const double low = std::max(std::min(v[0], v[1]), std::min(v[2], v[3]));
    const double high = std::min(std::max(v[0], v[1]), std::max(v[2], v[3]));
    medians[i] = std::clamp(v[4], std::min(low, high), std::max(low, high));
  }
  return medians;
}

// From second differences, which a step hardly touches and a slow cycle not at all.
double dispersion_of(const Ratio& ratio, const std::vector<double>& samples) {
  std::vector<double> squares;
  for (size_t i = 1; i + 1 < ratio.size(); ++i) {
    if (samples[i] < kFewestSamples) continue;
    const double bend = ratio.values[i - 1] - 2 * ratio.values[i] + ratio.values[i + 1];
    squares.push_back(bend * bend / (ratio.noise[i - 1] + 4 * ratio.noise[i] + ratio.noise[i + 1]));
  }
  // A step makes two of them, which among few would move the median.
  constexpr size_t kFew = 12;
  if (squares.size() > 2 && squares.size() <= kFew) {
    std::sort(squares.begin(), squares.end());
    squares.resize(squares.size() - 2);
  }
  return median(std::move(squares)) / kMedianSquare;
}

// Scatter beyond `least_dispersion` is taken to be in proportion to the value, and to average out over seconds.
void add_scatter(Ratio& ratio, const std::vector<double>& samples, const Hourly& seconds, double least_dispersion) {
  std::vector<double> busy;
  for (size_t i = 0; i < ratio.size(); ++i) {
    if (samples[i] >= kFewestSamples) busy.push_back(ratio.noise[i]);
  }
  ratio.chance = median(busy.empty() ? ratio.noise : busy);
  ratio.dispersion = dispersion_of(ratio, samples);
  const double further = std::max(0.0, ratio.dispersion - least_dispersion) * ratio.chance * median(seconds);
  for (size_t i = 0; i < ratio.size(); ++i) {
    ratio.noise[i] = std::max(kLeastVariance, least_dispersion * ratio.noise[i] + further / seconds[ratio.indexes[i]]);
  }
}

void drop_spikes(Ratio& ratio) {
  const std::vector<double> usual = running_median(ratio.values);
  std::vector<double> slopes;
  for (size_t i = 1; i < ratio.size(); ++i) slopes.push_back(std::abs(ratio.values[i] - ratio.values[i - 1]));
  // Beside a step against a trend, an hour is off the median by twice the slope.
  const double least = kDeviationsOfSpike * median(std::move(slopes));
  std::vector<bool> is_spike(ratio.size());
  for (size_t i = 0; i < ratio.size(); ++i) {
    is_spike[i] =
        std::abs(ratio.values[i] - usual[i]) > std::max(least, kDeviationsOfSpike * std::sqrt(ratio.noise[i]));
  }
  const auto drop = [&](auto& list) {
    size_t kept = 0;
    for (size_t i = 0; i < list.size(); ++i) {
      if (!is_spike[i]) list[kept++] = list[i];
    }
    list.resize(kept);
  };
  drop(ratio.indexes);
  drop(ratio.times);
  drop(ratio.values);
  drop(ratio.noise);
  drop(ratio.loads);
}

// `sampled` is how many samples the reference is worth in all, or 0 if it is exact. `work` may be empty.
Ratio make_ratio(const StackSeries& series, Hourly part, Hourly reference, double sampled, const Hourly& work,
                 double least_dispersion) {
  Ratio ratio{std::move(part), std::move(reference)};
  const double all = sum_of(ratio.part);
  const double scale = all / std::max(sum_of(ratio.expected), 1e-9);
  const Hourly whole = series.total(0);
  std::vector<double> floors;
  for (size_t hour = 0; hour < whole.size(); ++hour) {
    ratio.expected[hour] *= scale;
    if (series.seconds()[hour] <= 0 || (sampled == 0 && ratio.expected[hour] <= 0)) continue;
    const double floor = floors.emplace_back(kFloorShare * whole[hour] + 1);
    ratio.indexes.push_back(hour);
    ratio.times.push_back(series.hours()[hour]);
    ratio.values.push_back(std::log((ratio.part[hour] + floor) / (ratio.expected[hour] + floor)));
    if (!work.empty()) ratio.loads.push_back(std::log((work[hour] + 1) / series.seconds()[hour]));
  }
  // An hour's own count would give a low value a high variance.
  std::vector<double> samples = running_median(ratio.values);
  for (size_t i = 0; i < ratio.size(); ++i) {
    const double expected = ratio.expected[ratio.indexes[i]] + floors[i];
    const double usual = std::exp(samples[i]) * expected;
    samples[i] = usual - floors[i];
    ratio.noise.push_back(1 / usual + (sampled > 0 ? all / sampled / expected : 0));
  }
  add_scatter(ratio, samples, series.seconds(), least_dispersion);
  drop_spikes(ratio);
  return ratio;
}

}  // namespace

Ratio rate_of(const StackSeries& series, Hourly values, const Hourly& seconds, double least_dispersion) {
  return make_ratio(series, std::move(values), seconds, 0, {}, least_dispersion);
}

Ratio ratio_of(const StackSeries& series, const NodeSet& nodes, const Reference& reference, double least_dispersion) {
  Hourly part = series.sum(nodes);
  if (reference.kind == Reference::kSeconds)
    return rate_of(series, std::move(part), series.seconds(), least_dispersion);
  if (reference.kind == Reference::kRequests)
    return make_ratio(series, std::move(part), series.requests(), 0, series.requests(), least_dispersion);

  Hourly expected(part.size());
  double variance = 0;
  for (const Reference::Stratum& stratum : reference.strata) {
    const auto first = std::lower_bound(nodes.begin(), nodes.end(), stratum.node);
    const std::span within(first, std::lower_bound(first, nodes.end(), series.nodes()[stratum.node].end));
    const Hourly theirs = within.size() == nodes.size() ? part : series.sum(within);
    const Hourly total = series.total(stratum.node);
    for (size_t hour = 0; hour < part.size(); ++hour) {
      const double rest = stratum.weight * std::max(0.0, total[hour] - theirs[hour]);
      expected[hour] += rest;
      variance += stratum.weight * rest;
    }
  }
  Hourly work = series.total(0);
  for (size_t hour = 0; hour < work.size(); ++hour) work[hour] = std::max(0.0, work[hour] - part[hour]);
  const double sampled = variance > 0 ? std::pow(sum_of(expected), 2) / variance : 0;
  return make_ratio(series, std::move(part), std::move(expected), sampled, work, least_dispersion);
}

}  // namespace ingle::changes
