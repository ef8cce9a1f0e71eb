#include "compare/leaks/trend.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "compare/leaks/doubling.h"
#include "compare/statistics.h"

namespace ingle::leaks {
namespace {

// How many floors a curve is cut into. The coarse ones see through the most garbage.
constexpr size_t kCoarse = 6;
constexpr size_t kMedium = 12;
constexpr size_t kFine = 24;

// The rates in the three thirds of a curve, and how far noise may move each.
struct Thirds {
  std::array<double, 3> rates = {};
  double noise = 0;

  double least() const { return *std::min_element(rates.begin(), rates.end()); }
  double most() const { return *std::max_element(rates.begin(), rates.end()); }
  bool slows_below(double share) const {
    return rates[1] < (0.6 + share / 2) * rates[0] && rates[2] + noise < share * rates[0];
  }
};

Thirds thirds_of(Curve curve) {
  const std::vector<Point> medium = floors(curve, kMedium);
  const Curve all = medium;
  const size_t steps = (all.size() + 1) / 3;
  const size_t outer = std::min(steps, (all.size() - 2) / 2);
  Thirds thirds{{rate_of(all.first(outer + 1)), rate_of(all.subspan(outer, all.size() - 2 * outer)),
                 rate_of(all.last(outer + 1))}};
  bool only_slows = true;  // Then the roughness is its bend.
  for (size_t i = 0; i + 2 < all.size(); ++i)
    only_slows = only_slows && rate_of(all.subspan(i + 1, 2)) <= rate_of(all.subspan(i, 2));
  if (!only_slows) thirds.noise = 1.5 * roughness(all) / length_of(all.last(outer + 1));
  return thirds;
}

// Of a curve that rises in small lumps, such as samples, the smallest of them. Otherwise 0.
double lump_of(Curve curve) {
  std::vector<double> rises;
  for (size_t i = 1; i < curve.size(); ++i) {
    if (const double rise = curve[i].value - curve[i - 1].value; rise > 0) rises.push_back(rise);
  }
  const bool pauses = 5 * rises.size() < 4 * (curve.size() - 1);
  return pauses && !rises.empty() ? *std::min_element(rises.begin(), rises.end()) : 0;
}

// A pause at the end counts only if it is much longer than any before it. That allows for noise, for sampling and for
// quiet nights.
bool has_stalled(Curve curve) {
  const std::vector<Point> fine = floors(curve, kFine);
  const size_t shortest_pause = fine.size() > kMedium ? 2 : 1;
  for (size_t last = fine.size() / 2; last + shortest_pause < fine.size(); ++last) {
    const Curve before = Curve(fine).first(last + 1);
    const Curve after = Curve(fine).subspan(last);
    const double expected = rate_of(before) * length_of(after);
    const double usual_lag = std::max(largest_fall(before, rate_of(before)), 1.5 * lump_of(before));
    if (rise_of(after) < 0.3 * expected && expected - rise_of(after) > 2.2 * usual_lag) return true;
  }
  return false;
}

// It rises in most stretches, and not in one jump.
bool is_spread_out(Curve coarse) {
  size_t rising = 0;
  for (size_t i = 0; i + 1 < coarse.size(); ++i) {
    const Curve step = coarse.subspan(i, 2);
    if (rise_of(step) - rate_of(coarse) * length_of(step) > 0.55 * rise_of(coarse)) return false;
    rising += rise_of(step) > 0.03 * rise_of(coarse) ? 1 : 0;
  }
  return rising >= 3;
}

// A long step is scaled down as that of a random walk would be, so that a gap in the data is no outlier.
std::vector<double> steps_of(Curve curve) {
  const double rate = rate_of(curve);
  const double usual_length = length_of(curve) / static_cast<double>(curve.size() - 1);
  std::vector<double> steps;
  for (size_t i = 0; i + 1 < curve.size(); ++i) {
    const Curve step = curve.subspan(i, 2);
    const double surprise = rise_of(step) - rate * length_of(step);
    steps.push_back(rate * usual_length + surprise * std::sqrt(usual_length / std::max(length_of(step), usual_length)));
  }
  return steps;
}

// The steps of a drift are as often down as up, and average zero.
double chance_as_drift(Curve curve) {
  const double by_mean = chance_of_mean(steps_of(curve));
  if (largest_fall(curve) > 0) return by_mean;
  int rises = 0;
  for (size_t i = 1; i < curve.size(); ++i) rises += curve[i].value > curve[i - 1].value ? 1 : 0;
  return std::min(by_mean, std::ldexp(1.0, -rises));
}

// Steps hide a line under noise that has no memory. The fit finds it, and is marked down for a drift beneath.
double chance_as_noise(Curve curve) {
  constexpr double kMarkdown = 2.5;
  const Line line = fit_line(curve);
  if (curve.size() < kMedium || line.correlation > 0.25 || line.rate <= 0 || line.rate_error <= 0) return 1;
  return two_sided_p(std::min(line.rate / line.rate_error / kMarkdown, 1e4), static_cast<double>(curve.size() - 2)) / 2;
}

double chance_of(Curve curve) {
  double chance = std::min(chance_as_drift(curve), chance_as_noise(curve));
  for (const size_t count : {kCoarse, kMedium, kFine}) {
    if (curve.size() > count) chance = std::min(chance, 2 * chance_as_drift(floors(curve, count)));
  }
  return chance;
}

bool is_lumpy(Curve curve) {
  constexpr size_t kEnoughSteps = 16;
  const std::vector<double> steps = steps_of(curve);
  const double mean = rise_of(curve) / static_cast<double>(steps.size());
  double squares = 0;
  for (const double step : steps) squares += std::pow(step - mean, 2);
  return steps.size() >= kEnoughSteps && std::sqrt(squares / static_cast<double>(steps.size())) > 0.6 * mean;
}

Trend measure(Curve whole, size_t first) {
  const Curve curve = whole.subspan(first);
  Trend trend{course_of(curve)};
  if (trend.course != Course::kGrowing) return trend;
  const std::vector<Point> medium = floors(curve, kMedium);
  const Thirds thirds = thirds_of(curve);
  trend.first = first;
  trend.hours = length_of(curve);
  trend.never_falls = largest_fall(curve) == 0;
  trend.rate = trend.never_falls ? rate_of(curve) : fit_line(medium).rate;
  trend.start = medium[0].value;
  trend.end = trend.start + trend.rate * trend.hours;
  trend.chance = chance_of(curve);
  trend.from_nothing = trend.start <= 0.1 * trend.end + trend.rise() / static_cast<double>(curve.size() - 1);
  trend.even = thirds.least() > 0.9 * thirds.most() || is_lumpy(curve);
  trend.bent = thirds.least() + 2 * thirds.noise < 0.6 * thirds.most();
  trend.easing = thirds.slows_below(0.8);
  return trend.rate > 0 ? trend : Trend();
}

// It must go well beyond all that it did before, which the last tooth of a sawtooth and this morning's rise do not.
Trend late_growth(Curve curve) {
  const size_t onset = find_onset(curve);
  if (onset == 0 || curve.size() - onset <= kFewestPoints) return {};
  Trend trend = measure(curve, onset);
  const Curve before = curve.first(onset + 1);
  if (trend.end - highest(before) < std::max(trend.rise() / 2, 2 * largest_fall(before))) return {};
  const auto places = static_cast<double>(curve.size()) / static_cast<double>(curve.size() - onset);
  trend.chance = std::min(1.0, trend.chance * places);
  return trend;
}

// The tail of a cache's curve still slows down, so this must be nearly straight.
Trend growth_after_warm_up(Curve curve) {
  if (curve.size() < 2 * kFewestPoints) return {};
  const Trend trend = measure(curve, curve.size() / 4);
  const Thirds thirds = thirds_of(curve.subspan(curve.size() / 4));
  return thirds.rates[2] - thirds.noise / 2 > 0.7 * thirds.rates[0] ? trend : Trend();
}

Trend growth_by_doubling(Curve whole) {
  constexpr double kChanceOfEach = 0.1;  // That one more jump fits the pattern.
  const std::optional<Doubling> doubling = find_doubling(whole);
  if (!doubling) return {};
  const Curve curve = whole.subspan(doubling->first);
  if (largest_fall(whole.first(doubling->first + 1)) > rise_of(curve) / 4) return {};
  return {.course = Course::kGrowing,
          .first = doubling->first,
          .hours = length_of(curve),
          .rate = doubling->rate,
          .start = curve.front().value,
          .end = curve.back().value,
          .chance = std::pow(kChanceOfEach, static_cast<double>(doubling->jumps - 1)),
          .from_nothing = curve.front().value <= 0.3 * curve.back().value,
          .never_falls = largest_fall(curve) == 0,
          .even = true,
          .doubles = true};
}

}  // namespace

Course course_of(Curve curve) {
  if (curve.size() < kFewestPoints) return Course::kNone;
  const std::vector<Point> coarse = floors(curve, kCoarse);
  if (rise_of(coarse) <= 0 || largest_fall(coarse) > 0.25 * rise_of(coarse)) return Course::kNone;
  const Thirds thirds = thirds_of(curve);
  const bool slows =
      thirds.slows_below(0.5) && thirds.rates[2] < thirds.rates[1] + 2 * thirds.noise + 0.1 * thirds.rates[0];
  if (slows || has_stalled(curve)) return Course::kLevelling;
  return is_spread_out(coarse) ? Course::kGrowing : Course::kNone;
}

Trend trend_of(Curve curve) {
  if (curve.size() < kFewestPoints) return {};
  if (const Trend doubling = growth_by_doubling(curve); doubling.doubles) return doubling;
  const Trend whole = measure(curve, 0);
  if (Trend late = late_growth(curve); late.course == Course::kGrowing) {
    late.chance = std::min(late.chance, whole.chance);
    return late;
  }
  if (whole.course != Course::kLevelling) return whole;
  const Trend tail = growth_after_warm_up(curve);
  return tail.course == Course::kGrowing ? tail : whole;
}

}  // namespace ingle::leaks
