#include "compare/changes/level_model.h"

#include <algorithm>
#include <cmath>

namespace ingle::changes {
namespace {

// Written out lane by lane, so that the compiler makes vector instructions of it.
template <class Value>
[[gnu::always_inline]] inline Lanes each(Value value) {
  static_assert(kLanes == 8);
  return {value(0), value(1), value(2), value(3), value(4), value(5), value(6), value(7)};
}

Lanes dot(size_t first, std::span<const double> increments, const std::vector<Lanes>& column) {
  Lanes sum = {};
  for (size_t i = 0; i < increments.size(); ++i) {
    if (increments[i] != 0) sum = each([&](size_t k) { return sum[k] + increments[i] * column[first + i][k]; });
  }
  return sum;
}

}  // namespace

LevelModel::Column LevelModel::Factors::solve(size_t first, std::span<const double> increments) const {
  Column out(lower.size());
  Lanes last = {};
  for (size_t i = first; i < out.size(); ++i) {
    const double own = i - first < increments.size() ? increments[i - first] : 0;
    out[i] = last = each([&](size_t k) { return own - lower[i][k] * last[k]; });
  }
  last = {};
  for (size_t i = out.size(); i-- > 0;) {
    const Lanes solved = each([&](size_t k) { return out[i][k] * inverse_pivots[i][k] - last[k]; });
    last = each([&](size_t k) { return solved[k] * lower[i][k]; });
    out[i] = solved;
  }
  return out;
}

LevelModel::LevelModel(std::span<const double> values, std::span<const double> noise, std::span<const double> drift,
                       const Lanes& amounts) {
  constexpr size_t kLongestProduct = 16;
  const size_t count = drift.size();
  Factors factors{Column(count), Column(count)};
  std::vector<double> increments(count);
  Lanes inverse = {};
  Lanes product = each([](size_t) { return 1.0; });
  for (size_t i = 0; i < count; ++i) {
    increments[i] = values[i + 1] - values[i];
    const Lanes lower = factors.lower[i] = each([&](size_t k) { return -noise[i] * inverse[k]; });
    inverse = each([&](size_t k) { return 1 / (noise[i] * (1 + lower[k]) + noise[i + 1] + drift[i] * amounts[k]); });
    factors.inverse_pivots[i] = inverse;
    product = each([&](size_t k) { return product[k] * inverse[k]; });
    if ((i + 1) % kLongestProduct != 0 && i + 1 != count) continue;
    factors.log_determinant = each([&](size_t k) { return factors.log_determinant[k] - std::log(product[k]); });
    product.fill(1);
  }
  step_information_ = factors.inverse_pivots;
  for (size_t i = count - 1; i > 0; --i) {
    const Lanes& lower = factors.lower[i];
    step_information_[i - 1] =
        each([&](size_t k) { return step_information_[i - 1][k] + lower[k] * lower[k] * step_information_[i][k]; });
  }
  factors.inverse_diagonal = step_information_;
  weighted_residuals_ = factors.solve(0, increments);
  sum_of_squares_ = dot(0, increments, weighted_residuals_);
  factors_ = std::make_shared<const Factors>(std::move(factors));
}

// Above its diagonal, each entry of the covariance's inverse is the one below it times minus that row's `lower`.
Probes LevelModel::probe(size_t first, std::span<const double> increments) const {
  Lanes whole = {};
  Lanes carried = {};
  for (size_t i = 0; i < increments.size(); ++i) {
    const double own = increments[i];
    const Lanes& diagonal = factors_->inverse_diagonal[first + i];
    carried = each([&](size_t k) { return own - carried[k] * factors_->lower[first + i][k]; });
    whole = each([&](size_t k) { return whole[k] + own * diagonal[k] * (2 * carried[k] - own); });
  }
  Lanes left = whole;
  for (const auto& known : basis_) {
    const Lanes shared = dot(first, increments, *known);
    left = each([&](size_t k) { return left[k] - shared[k] * shared[k]; });
  }
  const Lanes scores = dot(first, increments, weighted_residuals_);
  Probes probes;
  for (size_t k = 0; k < kLanes; ++k) probes[k] = {scores[k], left[k] > kLeastNewPart * whole[k] ? left[k] : 0};
  return probes;
}

void LevelModel::add(size_t first, std::span<const double> increments) {
  Column solved = factors_->solve(first, increments);
  const Lanes whole = dot(first, increments, solved);
  for (const auto& known : basis_) {
    const Lanes shared = dot(first, increments, *known);
    const Lanes* other = known->data();
    for (Lanes& row : solved) {
      row = each([&](size_t k) { return row[k] - shared[k] * (*other)[k]; });
      ++other;
    }
  }
  const Lanes left = dot(first, increments, solved);
  const Lanes scale = each([&](size_t k) { return left[k] > kLeastNewPart * whole[k] ? 1 / std::sqrt(left[k]) : 0; });
  const Lanes scores = dot(first, increments, weighted_residuals_);
  const Lanes explained = each([&](size_t k) { return scores[k] * scale[k]; });
  for (size_t i = 0; i < solved.size(); ++i) {
    const Lanes row = solved[i] = each([&](size_t k) { return solved[i][k] * scale[k]; });
    weighted_residuals_[i] = each([&](size_t k) { return weighted_residuals_[i][k] - explained[k] * row[k]; });
    step_information_[i] = each([&](size_t k) { return step_information_[i][k] - row[k] * row[k]; });
  }
  sum_of_squares_ = each([&](size_t k) { return std::max(0.0, sum_of_squares_[k] - explained[k] * explained[k]); });
  basis_.push_back(std::make_shared<const Column>(std::move(solved)));
}

}  // namespace ingle::changes
