// Generalised least squares for a series that is a level, which drifts as a random walk, plus noise.
//
// It works on the increments of the series. Their covariance is tridiagonal, so each operation takes linear time, the
// unknown level drops out, and a step is a regressor with a single 1.
#pragma once

#include <memory>
#include <span>
#include <vector>

namespace ingle::changes {

// What one more regressor would do.
struct Probe {
  double score = 0;
  double information = 0;  // 0 for one that the model has already.

  double coefficient() const { return information > 0 ? score / information : 0; }
  double gain() const { return score * coefficient(); }  // By how much it lowers the sum of squares.
};

class LevelModel {
 public:
  // `noise` is the variance of each point, and `drift` that of the level from each point to the next.
  LevelModel(std::span<const double> values, std::span<const double> noise, std::span<const double> drift);

  // A regressor is given by its increments, from number `first` on. The others are 0.
  Probe probe(size_t first, std::span<const double> increments) const;
  Probe probe_step(size_t increment) const { return {weighted_residuals_[increment], step_information_[increment]}; }
  void add(size_t first, std::span<const double> increments);

  // Of the covariance, and of the residuals weighted by it. The two give the likelihood.
  double log_determinant() const { return factors_->log_determinant; }
  double sum_of_squares() const { return sum_of_squares_; }

 private:
  // The covariance is L D L', where L has ones and `lower` below them.
  struct Factors {
    std::vector<double> lower;
    std::vector<double> inverse_pivots;
    std::vector<double> inverse_diagonal;  // Of the covariance's inverse.
    double log_determinant = 0;

    void solve(std::vector<double>& values) const;
  };

  std::shared_ptr<const Factors> factors_;
  std::vector<double> weighted_residuals_;
  std::vector<double> step_information_;
  // The regressors, made orthonormal, each times the covariance's inverse.
  std::vector<std::shared_ptr<const std::vector<double>>> basis_;
  double sum_of_squares_ = 0;
};

}  // namespace ingle::changes
