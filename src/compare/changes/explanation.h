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
  explicit Explanation(const Ratio& ratio);

  // These two are for one that has no rhythm yet. The best is judged as if `beside` were added, if that is not null.
  Explanation with(Rhythm rhythm) const;
  Explanation with_best_rhythm(const Term* beside = nullptr) const;
  Explanation with(std::span<const Term> terms) const;

  Rhythm rhythm() const { return rhythm_; }
  const LevelModel& model() const { return model_; }  // Its first lane has no drift.
  size_t best_lane(const Probes& beside = {}) const;
  double cost(size_t lane, double gain) const;  // If its sum of squares were lower by `gain`.
  double cost(const Term* beside = nullptr) const;

  // The coefficient that the term would have, under the drift that would then fit best.
  Estimate estimate(const Term& term) const;
  Estimate estimate(size_t lane, const Probe& probe) const;

 private:
  Probes probe(const Term* term) const {
    return term != nullptr ? model_.probe(term->first, term->increments) : Probes();
  }
  double scale(size_t lane, double gain) const;
  bool suits(Rhythm rhythm, const Term* beside) const;

  const Ratio* ratio_;
  LevelModel model_;
  Rhythm rhythm_ = Rhythm::kNone;
};

}  // namespace ingle::changes
