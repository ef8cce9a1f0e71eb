// Whether a value differs between two sets of runs by more than chance.
#pragma once

#include <span>
#include <vector>

#include "compare/matching.h"

namespace ingle {

// The chance that Student's t is further from 0 than `t`.
double two_sided_p(double t, double degrees);

// The t that gives `p`.
double critical_t(double p, double degrees);

// One quantity in each run of a side, and what it is divided by there: the run's work, its seconds, its total, or 1.
struct Measured {
  std::span<const double> values;
  std::span<const double> exposures;
  double sample_value = 1;
};

// The difference of two rates, with its chance error.
//
// Samples fall by chance, which alone gives a variance in proportion to the value. Runs differ by more than that, by a
// factor called the dispersion, which is measured from the runs themselves.
class Difference {
 public:
  // With `is_share`, the values are parts of their exposures.
  Difference(const Both<Measured>& sides, bool is_share);

  double rate(size_t side) const { return rates_[side]; }
  double value() const { return rates_[kTarget] - rates_[kBase]; }
  double samples() const { return samples_; }  // On both sides together.

  double degrees() const { return degrees_; }  // Of its own dispersion. 0 with one run on each side.
  double dispersion() const { return degrees_ > 0 ? spread_ / degrees_ : 1; }

  // Few runs tell little of the dispersion, so that of other quantities counts as two runs more.
  void borrow_dispersion(double usual);

  double p() const;
  double margin() const;            // Half of the 95% interval.
  double least_detectable() const;  // The true difference that four in five such tests would find.

 private:
  double standard_error() const;
  double test_degrees() const;

  Both<double> rates_ = {};
  double samples_ = 0;
  double chance_variance_ = 0;
  double spread_ = 0;
  double degrees_ = 0;
  double borrowed_degrees_ = 0;
  double borrowed_ = 0;
};

// Benjamini and Hochberg's rule with weights: which of the tests to believe, so that of those believed no more than
// `rate` are expected to be false.
std::vector<bool> discoveries(std::span<const double> p, std::span<const double> weights, double rate);

}  // namespace ingle
