#include "compare/changes/explanation.h"

#include <algorithm>
#include <array>
#include <numbers>

#include "analysis/median.h"

namespace ingle::changes {
namespace {

// The variance of an hour's drift, as a part of that of its noise.
constexpr Lanes kDrifts = {0, 0.003, 0.012, 0.05, 0.2, 1, 6, 50};
// Code seldom drifts by much, and without a price drift would explain a slight step away.
constexpr Lanes kPricesOfDrifts = {0, 2, 5, 8, 10, 10, 10, 10};
// Over a gap of up to so many hours, the level may have followed a trend.
constexpr double kLongestTrend = 12;

// The noise that the ratio states counts as so many points more, and is believed to be no more than so much too high.
constexpr double kPointsOfPrior = 6;
constexpr double kLeastScale = 0.7;

constexpr std::array kPricesOfRhythms = {0.0, 8.0, 16.0, 60.0};
// A ratio that seems to follow the load more steeply is part of that load.
constexpr double kSteepestLoad = 1.5;
constexpr Nanos kShortestForWaves = 30 * kHour;
constexpr Nanos kShortestForHours = 60 * kHour;
// The hours are tried only if the ratio's jumps are so alike from day to day, since that is slow.
constexpr double kLeastLikenessOfDays = 0.25;
constexpr size_t kHoursInDay = 24;

size_t hour_of_day(Nanos time) { return static_cast<size_t>(time / kHour) % kHoursInDay; }

template <class ValueAt>
Term term_of(const Ratio& ratio, ValueAt value_at) {
  Term term{0, std::vector<double>(ratio.size() - 1)};
  for (size_t i = 0; i + 1 < ratio.size(); ++i) term.increments[i] = value_at(i + 1) - value_at(i);
  return term;
}

Term load_term(const Ratio& ratio) {
  return term_of(ratio, [&](size_t point) { return ratio.loads[point]; });
}

std::vector<Term> terms_of(const Ratio& ratio, Rhythm rhythm) {
  static const auto kSines = [] {
    std::array<double, kHoursInDay> sines{};
    for (size_t hour = 0; hour < kHoursInDay; ++hour)
      sines[hour] = std::sin(2 * std::numbers::pi * static_cast<double>(hour) / kHoursInDay);
    return sines;
  }();
  if (rhythm == Rhythm::kLoad) return {load_term(ratio)};
  std::vector<Term> terms;
  for (size_t wave = 0; rhythm == Rhythm::kWaves && wave < 4; ++wave) {
    terms.push_back(term_of(ratio, [&](size_t point) {
      return kSines[(hour_of_day(ratio.times[point]) * (1 + wave / 2) + wave % 2 * kHoursInDay / 4) % kHoursInDay];
    }));
  }
  for (size_t hour = 1; rhythm == Rhythm::kHours && hour < kHoursInDay; ++hour)
    terms.push_back(term_of(ratio, [&](size_t point) { return hour_of_day(ratio.times[point]) == hour ? 1.0 : 0.0; }));
  return terms;
}

// The correlation of the model's unexplained steps with those of the day before.
double likeness_of_days(const Ratio& ratio, const LevelModel& model, size_t lane) {
  std::array<double, kHoursInDay> last{};
  double products = 0;
  double squares = 0;
  for (size_t i = 0; i + 1 < ratio.size(); ++i) {
    const double score = model.probe_step(lane, i).score * std::sqrt(ratio.noise[i]);
    double& before = last[hour_of_day(ratio.times[i + 1])];
    products += score * before;
    squares += score * score;
    before = score;
  }
  return squares > 0 ? products / squares : 0;
}

LevelModel plain_model(const Ratio& ratio) {
  const double usual_noise = median(ratio.noise);
  std::vector<double> drift(ratio.size() - 1);
  for (size_t i = 0; i < drift.size(); ++i) {
    const double hours = static_cast<double>(ratio.times[i + 1] - ratio.times[i]) / kHour;
    drift[i] = usual_noise * hours * std::min(hours, kLongestTrend);
  }
  return {ratio.values, ratio.noise, drift, kDrifts};
}

}  // namespace

Term Term::of_curve(const Ratio& ratio, const Hourly& curve) {
  Term term = term_of(ratio, [&](size_t point) { return curve[ratio.indexes[point]]; });
  std::vector<double>& all = term.increments;
  while (!all.empty() && all.back() == 0) all.pop_back();
  const auto first = std::find_if(all.begin(), all.end(), [](double increment) { return increment != 0; });
  term.first = first - all.begin();
  all.erase(all.begin(), first);
  return term;
}

Explanation::Explanation(const Ratio& ratio) : ratio_(&ratio), model_(plain_model(ratio)) {}

Explanation Explanation::with(std::span<const Term> terms) const {
  Explanation more = *this;
  for (const Term& term : terms) more.model_.add(term.first, term.increments);
  return more;
}

Explanation Explanation::with(Rhythm rhythm) const {
  Explanation more = with(terms_of(*ratio_, rhythm));
  more.rhythm_ = rhythm;
  return more;
}

bool Explanation::suits(Rhythm rhythm, const Term* beside) const {
  const Nanos length = ratio_->times.back() - ratio_->times.front();
  if (rhythm == Rhythm::kLoad)
    return !ratio_->loads.empty() && std::abs(estimate(load_term(*ratio_)).value) <= kSteepestLoad;
  if (rhythm == Rhythm::kWaves) return length >= kShortestForWaves && ratio_->size() >= kHoursInDay;
  if (length < kShortestForHours || ratio_->size() < 2 * kHoursInDay) return false;
  const Explanation whole = with(std::span(beside, beside != nullptr ? 1 : 0));
  return likeness_of_days(*ratio_, whole.model_, whole.best_lane()) >= kLeastLikenessOfDays;
}

Explanation Explanation::with_best_rhythm(const Term* beside) const {
  Explanation best = *this;
  for (const Rhythm rhythm : {Rhythm::kLoad, Rhythm::kWaves, Rhythm::kHours}) {
    if (!(rhythm == Rhythm::kHours ? best : *this).suits(rhythm, beside)) continue;
    Explanation other = with(rhythm);
    if (other.cost(beside) < best.cost(beside)) best = std::move(other);
  }
  return best;
}

double Explanation::scale(size_t lane, double gain) const {
  const double squares = std::max(0.0, model_.sum_of_squares()[lane] - gain) + kPointsOfPrior;
  return squares / (static_cast<double>(ratio_->size() - 1) + kPointsOfPrior);
}

double Explanation::cost(size_t lane, double gain) const {
  const double own = scale(lane, gain);
  const double believed = std::max(own, kLeastScale);
  const double points = static_cast<double>(ratio_->size() - 1) + kPointsOfPrior;
  return model_.log_determinant()[lane] + points * (std::log(believed) + own / believed) +
         kPricesOfRhythms[static_cast<size_t>(rhythm_)] + kPricesOfDrifts[lane];
}

double Explanation::cost(const Term* beside) const {
  const Probes probes = probe(beside);
  const size_t lane = best_lane(probes);
  return cost(lane, probes[lane].gain());
}

size_t Explanation::best_lane(const Probes& beside) const {
  Lanes costs;
  for (size_t lane = 0; lane < kLanes; ++lane) costs[lane] = cost(lane, beside[lane].gain());
  return std::min_element(costs.begin(), costs.end()) - costs.begin();
}

Estimate Explanation::estimate(size_t lane, const Probe& probe) const {
  if (probe.information <= 0) return {};
  return {probe.coefficient(), std::sqrt(std::max(scale(lane, probe.gain()), kLeastScale) / probe.information)};
}

Estimate Explanation::estimate(const Term& term) const {
  const Probes probes = probe(&term);
  const size_t lane = best_lane(probes);
  return estimate(lane, probes[lane]);
}

}  // namespace ingle::changes
