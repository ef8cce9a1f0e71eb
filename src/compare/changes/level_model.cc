#include "compare/changes/level_model.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ingle::changes {
namespace {

// A regressor with less of its information left is one that the model has, but for rounding.
constexpr double kLeastNewPart = 1e-6;

double dot(size_t first, std::span<const double> increments, const std::vector<double>& all) {
  return std::transform_reduce(increments.begin(), increments.end(), all.begin() + static_cast<ptrdiff_t>(first), 0.0);
}

}  // namespace

void LevelModel::Factors::solve(std::vector<double>& values) const {
  for (size_t i = 1; i < values.size(); ++i) values[i] -= lower[i] * values[i - 1];
  values.back() *= inverse_pivots.back();
  for (size_t i = values.size() - 1; i > 0; --i)
    values[i - 1] = values[i - 1] * inverse_pivots[i - 1] - lower[i] * values[i];
}

LevelModel::LevelModel(std::span<const double> values, std::span<const double> noise, std::span<const double> drift) {
  const size_t count = drift.size();
  Factors factors{std::vector<double>(count), std::vector<double>(count)};
  std::vector<double> increments(count);
  double product = 1;
  for (size_t i = 0; i < count; ++i) {
    increments[i] = values[i + 1] - values[i];
    if (i > 0) factors.lower[i] = -noise[i] * factors.inverse_pivots[i - 1];
    const double pivot = noise[i] * (1 + factors.lower[i]) + noise[i + 1] + drift[i];
    factors.inverse_pivots[i] = 1 / pivot;
    product *= pivot;
    if (i % 8 != 7 && i + 1 != count) continue;
    factors.log_determinant += std::log(product);
    product = 1;
  }
  step_information_ = factors.inverse_pivots;
  for (size_t i = count - 1; i > 0; --i)
    step_information_[i - 1] += factors.lower[i] * factors.lower[i] * step_information_[i];
  factors.inverse_diagonal = step_information_;
  weighted_residuals_ = increments;
  factors.solve(weighted_residuals_);
  sum_of_squares_ = dot(0, increments, weighted_residuals_);
  factors_ = std::make_shared<const Factors>(std::move(factors));
}

// Above its diagonal, each entry of the covariance's inverse is the one below it times minus that row's `lower`.
Probe LevelModel::probe(size_t first, std::span<const double> increments) const {
  double whole = 0;
  double carried = 0;
  for (size_t i = 0; i < increments.size(); ++i) {
    carried *= -factors_->lower[first + i];
    whole += increments[i] * factors_->inverse_diagonal[first + i] * (increments[i] + 2 * carried);
    carried += increments[i];
  }
  double information = whole;
  for (const auto& known : basis_) {
    const double shared = dot(first, increments, *known);
    information -= shared * shared;
  }
  return {dot(first, increments, weighted_residuals_), information > kLeastNewPart * whole ? information : 0};
}

void LevelModel::add(size_t first, std::span<const double> increments) {
  std::vector<double> solved(weighted_residuals_.size());
  std::copy(increments.begin(), increments.end(), solved.begin() + static_cast<ptrdiff_t>(first));
  factors_->solve(solved);
  const double whole = dot(first, increments, solved);
  for (const auto& known : basis_) {
    const double shared = dot(first, increments, *known);
    for (size_t i = 0; i < solved.size(); ++i) solved[i] -= shared * (*known)[i];
  }
  const double information = dot(first, increments, solved);
  if (!(information > kLeastNewPart * whole)) return;
  const double scale = 1 / std::sqrt(information);
  const double explained = dot(first, increments, weighted_residuals_) * scale;
  for (size_t i = 0; i < solved.size(); ++i) {
    solved[i] *= scale;
    weighted_residuals_[i] -= explained * solved[i];
    const double left = step_information_[i] - solved[i] * solved[i];
    step_information_[i] = left > kLeastNewPart * factors_->inverse_diagonal[i] ? left : 0;
  }
  sum_of_squares_ = std::max(0.0, sum_of_squares_ - explained * explained);
  basis_.push_back(std::make_shared<const std::vector<double>>(std::move(solved)));
}

}  // namespace ingle::changes
