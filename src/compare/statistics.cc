#include "compare/statistics.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ingle {
namespace {

constexpr double kBorrowedDegrees = 2;
// With these many, t is as good as normal.
constexpr double kEndlessDegrees = 1e4;
constexpr double kLevel = 0.05;
constexpr double kMisses = 0.2;

// The regularized incomplete beta function, by its continued fraction (DLMF 8.17.22).
double incomplete_beta(double x, double a, double b) {
  if (x <= 0 || x >= 1) return x <= 0 ? 0 : 1;
  if (x > (a + 1) / (a + b + 2)) return 1 - incomplete_beta(1 - x, b, a);
  constexpr int kTerms = 200;
  double tail = 1;
  for (int term = kTerms; term > 0; --term) {
    const double m = std::floor(term / 2.0);
    const double numerator = term % 2 == 0 ? m * (b - m) : -(a + m) * (a + b + m);
    tail = 1 + numerator * x / ((a + term - 1) * (a + term)) / tail;
  }
  int sign = 0;
  const double log_beta = lgamma_r(a, &sign) + lgamma_r(b, &sign) - lgamma_r(a + b, &sign);
  return std::exp(a * std::log(x) + b * std::log1p(-x) - log_beta) / a / tail;
}

double sum_of(std::span<const double> values) { return std::accumulate(values.begin(), values.end(), 0.0); }

}  // namespace

double two_sided_p(double t, double degrees) {
  if (degrees >= kEndlessDegrees) return std::erfc(std::abs(t) / std::sqrt(2.0));
  return incomplete_beta(degrees / (degrees + t * t), degrees / 2, 0.5);
}

double critical_t(double p, double degrees) {
  double low = 0;
  double high = 1000;
  for (int step = 0; step < 32; ++step) {
    const double middle = (low + high) / 2;
    (two_sided_p(middle, degrees) > p ? low : high) = middle;
  }
  return high;
}

Difference::Difference(const Both<Measured>& sides, bool is_share) {
  const Both<double> sums = {sum_of(sides[0].values), sum_of(sides[1].values)};
  const Both<double> exposures = {sum_of(sides[0].exposures), sum_of(sides[1].exposures)};
  // If nothing has changed, both have this rate.
  const double common = (std::abs(sums[0]) + std::abs(sums[1])) / (exposures[0] + exposures[1]);
  const double chance = common * (is_share ? std::max(0.0, 1 - common) : 1);
  for (size_t side = 0; side < 2; ++side) {
    const Measured& runs = sides[side];
    rates_[side] = exposures[side] > 0 ? sums[side] / exposures[side] : 0;
    samples_ += std::abs(sums[side]) / runs.sample_value;
    if (!(chance > 0 && exposures[side] > 0)) continue;
    chance_variance_ += runs.sample_value * chance / exposures[side];
    degrees_ -= 1;
    for (size_t run = 0; run < runs.values.size(); ++run) {
      if (runs.exposures[run] <= 0) continue;
      const double residual = runs.values[run] - rates_[side] * runs.exposures[run];
      spread_ += residual * residual / (runs.sample_value * chance * runs.exposures[run]);
      degrees_ += 1;
    }
  }
}

void Difference::borrow_dispersion(double usual) {
  borrowed_ = usual;
  borrowed_degrees_ = kBorrowedDegrees;
}

// Runs that happen to agree better than chance allows are not believed.
double Difference::standard_error() const {
  const double pooled = degrees_ > 0 ? (spread_ + borrowed_ * borrowed_degrees_) / (degrees_ + borrowed_degrees_) : 1;
  return std::sqrt(chance_variance_ * std::max(1.0, pooled));
}

double Difference::test_degrees() const { return degrees_ > 0 ? degrees_ + borrowed_degrees_ : kEndlessDegrees; }

double Difference::p() const {
  return chance_variance_ > 0 ? two_sided_p(value() / standard_error(), test_degrees()) : 1;
}

double Difference::margin() const { return critical_t(kLevel, test_degrees()) * standard_error(); }

double Difference::least_detectable() const {
  return margin() + critical_t(2 * kMisses, test_degrees()) * standard_error();
}

std::vector<bool> discoveries(std::span<const double> p, std::span<const double> weights, double rate) {
  const double all = sum_of(weights);
  // Each test gets its weight's share of the rate, times its rank.
  const auto needed_rank = [&](size_t test) { return p[test] / (rate * weights[test] / all); };
  std::vector<std::pair<double, size_t>> order;
  for (size_t test = 0; test < p.size(); ++test) {
    if (needed_rank(test) <= static_cast<double>(p.size())) order.emplace_back(needed_rank(test), test);
  }
  std::sort(order.begin(), order.end());
  size_t count = order.size();
  while (count > 0 && order[count - 1].first > static_cast<double>(count)) --count;
  std::vector<bool> believed(p.size());
  for (size_t rank = 0; rank < count; ++rank) believed[order[rank].second] = true;
  return believed;
}

}  // namespace ingle
