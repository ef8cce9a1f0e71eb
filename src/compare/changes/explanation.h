// A ratio explained by a daily rhythm, drift and some regressors, under each of several amounts of drift at once.
#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "compare/changes/level_model.h"
#include "compare/changes/ratio.h"

namespace ingle::changes {

struct Estimate {
  double value = 0;
  double error = 1e9;  // The standard error.

  double deviations() const { return std::abs(value) / error; }
};

// A regressor, by its increments from one point of a ratio to the next.
struct Term {
  size_t first = 0;
  std::vector<double> increments;

  static Term of_curve(const Ratio& ratio, const Hourly& curve);
};

enum class Rhythm {
  kNone,
  kLoad,   // It follows the work that each process has, as the share of a fixed cost does.
  kWaves,  // Of a day and of half a day.
  kHours,  // Each hour of the day has a level of its own.
};

// Costs are minus twice a logarithm of the likelihood, so one degree of freedom lowers them by about 1.
class Explanation {
 public:
  // With nothing but the level. The ratio has three points at least, and must outlive it.
  explicit Explanation(const Ratio& ratio, bool may_drift = true);

  // The same with `rhythm`, and its price.
  Explanation with(Rhythm rhythm) const;
  Explanation with(std::span<const Term> terms) const;

  // The one that best explains the ratio, beside what this has.
  Rhythm best_rhythm() const;

  const std::vector<LevelModel>& models() const { return models_; }
  size_t best_model() const;
  double cost(size_t model, double gain = 0) const;  // If its sum of squares were lower by `gain`.
  double cost() const { return cost(best_model()); }

  // The coefficient that the term would have, under the drift that would then fit best.
  Estimate estimate(const Term& term) const;
  Estimate estimate(size_t model, const Probe& probe) const;

 private:
  double scale(size_t model, double gain) const;
  void add(const Term& term);
  bool suits(Rhythm rhythm) const;

  const Ratio* ratio_;
  std::vector<LevelModel> models_;  // The first has no drift.
  double price_ = 0;
};

}  // namespace ingle::changes
