// Generalised least squares for a series that is a level, which drifts as a random walk, plus noise.
//
// It works on the increments of the series. Their covariance is tridiagonal, so each operation takes linear time, the
// unknown level drops out, and a step is a regressor with a single 1. How much the level drifts is not known, so the
// model is fitted under several amounts at once, each in a lane of its own.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

namespace ingle::changes {

inline constexpr size_t kLanes = 8;
using Lanes = std::array<double, kLanes>;

// What one more regressor would do.
struct Probe {
  double score = 0;
  double information = 0;  // 0 for one that the model has already.

  double coefficient() const { return information > 0 ? score / information : 0; }
  double gain() const { return score * coefficient(); }  // By how much it lowers the sum of squares.
};
using Probes = std::array<Probe, kLanes>;

class LevelModel {
 public:
  // `noise` is the variance of each point. That of the level from one to the next is `drift` times the lane's `amount`.
  LevelModel(std::span<const double> values, std::span<const double> noise, std::span<const double> drift,
             const Lanes& amounts);

  // A regressor is given by its increments, from number `first` on. The others are 0.
  Probes probe(size_t first, std::span<const double> increments) const;
  Probe probe_step(size_t lane, size_t increment) const {
    const double left = step_information_[increment][lane];
    const bool is_new = left > kLeastNewPart * factors_->inverse_diagonal[increment][lane];
    return {weighted_residuals_[increment][lane], is_new ? left : 0};
  }
  void add(size_t first, std::span<const double> increments);

  // Of the covariance, and of the residuals weighted by it. The two give the likelihood.
  const Lanes& log_determinant() const { return factors_->log_determinant; }
  const Lanes& sum_of_squares() const { return sum_of_squares_; }

 private:
  // A regressor with less of its information left is one that the model has, but for rounding.
  static constexpr double kLeastNewPart = 1e-6;

  using Column = std::vector<Lanes>;  // By increment.

  // The covariance is L D L', where L has ones and `lower` below them.
  struct Factors {
    Column lower;
    Column inverse_pivots;
    Column inverse_diagonal;  // Of the covariance's inverse.
    Lanes log_determinant = {};

    Column solve(size_t first, std::span<const double> increments) const;
  };

  std::shared_ptr<const Factors> factors_;
  Column weighted_residuals_;
  Column step_information_;
  // The regressors, made orthonormal, each times the covariance's inverse.
  std::vector<std::shared_ptr<const Column>> basis_;
  Lanes sum_of_squares_ = {};
};

}  // namespace ingle::changes
