#include "compare/leaks/curve.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/median.h"
#include "compare/statistics.h"

namespace ingle::leaks {
namespace {

bool is_lower(const Point& a, const Point& b) { return a.value < b.value; }

Point centre_of(Curve curve) {
  Point sum;
  for (const Point& point : curve) sum = {sum.hours + point.hours, sum.value + point.value};
  const auto count = static_cast<double>(curve.size());
  return {sum.hours / count, sum.value / count};
}

}  // namespace

double lowest(Curve curve) { return std::min_element(curve.begin(), curve.end(), is_lower)->value; }
double highest(Curve curve) { return std::max_element(curve.begin(), curve.end(), is_lower)->value; }

std::vector<Point> floors(Curve curve, size_t count) {
  count = std::clamp<size_t>(count, 1, curve.size());
  std::vector<Point> out;
  out.reserve(count);
  for (size_t i = 0; i < count; ++i) {
    const size_t first = i * curve.size() / count;
    out.push_back({curve[first].hours, lowest(curve.subspan(first, (i + 1) * curve.size() / count - first))});
  }
  return out;
}

std::vector<float> resampled(Curve curve, size_t count) {
  std::vector<float> values(count, static_cast<float>(curve.back().value));
  size_t next = 1;
  for (size_t i = 0; i + 1 < count && curve.size() > 1; ++i) {
    const double hours = curve[0].hours + length_of(curve) * static_cast<double>(i) / static_cast<double>(count - 1);
    while (next + 1 < curve.size() && curve[next].hours < hours) ++next;
    const Curve step = curve.subspan(next - 1, 2);
    values[i] = static_cast<float>(step[0].value + rate_of(step) * (hours - step[0].hours));
  }
  return values;
}

double largest_fall(Curve curve, double rate) {
  double peak = curve[0].value;
  double fall = 0;
  for (const Point& point : curve) {
    const double value = point.value - rate * (point.hours - curve[0].hours);
    peak = std::max(peak, value);
    fall = std::max(fall, peak - value);
  }
  return fall;
}

double roughness(Curve curve) {
  std::vector<double> bends;
  for (size_t i = 0; i + 2 < curve.size(); ++i) {
    const Curve first = curve.subspan(i, 2);
    const Curve second = curve.subspan(i + 1, 2);
    bends.push_back(std::abs(rate_of(second) - rate_of(first)) * std::min(length_of(first), length_of(second)));
  }
  return lower_median(std::move(bends));
}

Line fit_line(Curve curve) {
  if (curve.size() < 3) return {rate_of(curve)};
  const Point centre = centre_of(curve);
  double spread = 0;
  double product = 0;
  for (const Point& point : curve) {
    spread += std::pow(point.hours - centre.hours, 2);
    product += (point.hours - centre.hours) * (point.value - centre.value);
  }
  const double rate = product / spread;
  double squares = 0;
  double neighbours = 0;
  double before = 0;
  for (const Point& point : curve) {
    const double distance = point.value - centre.value - rate * (point.hours - centre.hours);
    squares += distance * distance;
    neighbours += distance * before;
    before = distance;
  }
  return {rate, std::sqrt(squares / static_cast<double>(curve.size() - 2) / spread),
          squares > 0 ? neighbours / squares : 0};
}

// Each onset is a regression on the time since then, whose sums follow from those of the onset after it.
size_t find_onset(Curve curve) {
  const double mean = centre_of(curve).value;
  const auto count = static_cast<double>(curve.size());
  double whole = 0;
  for (const Point& point : curve) whole += std::pow(point.value - mean, 2);

  double times = 0, squares = 0, products = 0, values = 0;
  double explained = 0, most_explained = 0;
  size_t best = 0;
  for (size_t onset = curve.size() - 1; onset-- > 0;) {
    const double step = curve[onset + 1].hours - curve[onset].hours;
    const auto later = static_cast<double>(curve.size() - 1 - onset);
    values += curve[onset + 1].value - mean;
    squares += 2 * step * times + later * step * step;
    times += later * step;
    products += step * values;
    explained = products > 0 ? products * products / (squares - times * times / count) : 0;
    if (explained > most_explained) {
      most_explained = explained;
      best = onset;
    }
  }
  const bool halves_the_error = whole - most_explained < (whole - explained) / 2;
  return 2 * best > curve.size() || (halves_the_error && 10 * best > curve.size()) ? best : 0;
}

double chance_of_mean(std::span<const double> values) {
  constexpr double kLargestT = 1e4;
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  if (values.size() < 2 || !(mean > 0)) return 1;
  double squares = 0;
  for (const double value : values) squares += std::pow(value - mean, 2);
  return two_sided_p(std::min(mean / std::sqrt(squares / (count - 1) / count), kLargestT), count - 1) / 2;
}

}  // namespace ingle::leaks
