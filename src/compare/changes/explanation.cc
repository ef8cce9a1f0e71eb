#include "compare/changes/explanation.h"

#include <algorithm>
#include <array>
#include <numbers>

namespace ingle::changes {
namespace {

// The variance of an hour's drift, as a part of that of its noise.
constexpr std::array kDrifts = {0.0, 0.004, 0.024, 0.14, 0.8, 5.0, 50.0};
constexpr double kPriceOfDrift = 3;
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
double likeness_of_days(const Ratio& ratio, const LevelModel& model) {
  std::array<double, kHoursInDay> last{};
  double products = 0;
  double squares = 0;
  for (size_t i = 0; i + 1 < ratio.size(); ++i) {
    const double score = model.probe_step(i).score * std::sqrt(ratio.noise[i]);
    double& before = last[hour_of_day(ratio.times[i + 1])];
    products += score * before;
    squares += score * score;
    before = score;
  }
  return squares > 0 ? products / squares : 0;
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

Explanation::Explanation(const Ratio& ratio, bool may_drift) : ratio_(&ratio) {
  const double usual_noise = median_of(ratio.noise);
  std::vector<double> drift(ratio.size() - 1);
  for (const double part : std::span(kDrifts).first(may_drift ? kDrifts.size() : 1)) {
    for (size_t i = 0; i < drift.size(); ++i) {
      const double hours = to_seconds(ratio.times[i + 1] - ratio.times[i]) / to_seconds(kHour);
      drift[i] = part * usual_noise * hours * std::min(hours, kLongestTrend);
    }
    models_.emplace_back(ratio.values, ratio.noise, drift);
  }
}

void Explanation::add(const Term& term) {
  for (LevelModel& model : models_) model.add(term.first, term.increments);
}

Explanation Explanation::with(std::span<const Term> terms) const {
  Explanation more = *this;
  for (const Term& term : terms) more.add(term);
  return more;
}

Explanation Explanation::with(Rhythm rhythm) const {
  Explanation more = with(terms_of(*ratio_, rhythm));
  more.price_ += kPricesOfRhythms[static_cast<size_t>(rhythm)];
  return more;
}

bool Explanation::suits(Rhythm rhythm) const {
  const Nanos length = ratio_->times.back() - ratio_->times.front();
  if (rhythm == Rhythm::kLoad)
    return !ratio_->loads.empty() && std::abs(estimate(load_term(*ratio_)).value) <= kSteepestLoad;
  if (rhythm == Rhythm::kWaves) return length >= kShortestForWaves && ratio_->size() >= kHoursInDay;
  return length >= kShortestForHours && ratio_->size() >= 2 * kHoursInDay &&
         likeness_of_days(*ratio_, models_[best_model()]) >= kLeastLikenessOfDays;
}

Rhythm Explanation::best_rhythm() const {
  Rhythm best = Rhythm::kNone;
  Explanation so_far = *this;
  for (const Rhythm rhythm : {Rhythm::kLoad, Rhythm::kWaves, Rhythm::kHours}) {
    if (!(rhythm == Rhythm::kHours ? so_far : *this).suits(rhythm)) continue;
    Explanation other = with(rhythm);
    if (other.cost() >= so_far.cost()) continue;
    best = rhythm;
    so_far = std::move(other);
  }
  return best;
}

double Explanation::scale(size_t model, double gain) const {
  const double squares = std::max(0.0, models_[model].sum_of_squares() - gain) + kPointsOfPrior;
  return squares / (static_cast<double>(ratio_->size() - 1) + kPointsOfPrior);
}

double Explanation::cost(size_t model, double gain) const {
  const double own = scale(model, gain);
  const double believed = std::max(own, kLeastScale);
  const double points = static_cast<double>(ratio_->size() - 1) + kPointsOfPrior;
  return models_[model].log_determinant() + points * (std::log(believed) + own / believed) + price_ +
         (model > 0 ? kPriceOfDrift : 0);
}

size_t Explanation::best_model() const {
  size_t best = 0;
  for (size_t model = 1; model < models_.size(); ++model) best = cost(model) < cost(best) ? model : best;
  return best;
}

Estimate Explanation::estimate(size_t model, const Probe& probe) const {
  if (probe.information <= 0) return {};
  return {probe.coefficient(), std::sqrt(std::max(scale(model, probe.gain()), kLeastScale) / probe.information)};
}

Estimate Explanation::estimate(const Term& term) const {
  Estimate best;
  double least_cost = 0;
  for (size_t model = 0; model < models_.size(); ++model) {
    const Probe probe = models_[model].probe(term.first, term.increments);
    if (model > 0 && cost(model, probe.gain()) >= least_cost) continue;
    least_cost = cost(model, probe.gain());
    best = estimate(model, probe);
  }
  return best;
}

}  // namespace ingle::changes
