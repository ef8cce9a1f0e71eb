#include "analysis/breakdown.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "analysis/median.h"

namespace ingle {
namespace {

constexpr size_t kFewestRowsToJudge = 3;
constexpr double kUnusualScore = 3.5;

// Even rows that are all alike are taken to vary by this part of their median, so that a trifle never stands out.
constexpr double kLeastVariation = 0.05;

// The median absolute deviation of a normal distribution is this part of its standard deviation.
constexpr double kMadPerSigma = 0.6745;

// `measure` is proportional to a count of samples, whose own noise is allowed for: a pod that lived for a minute would
// otherwise always stand out.
template <class Measure>
void raise_scores(std::vector<BreakdownRow>& rows, Measure measure) {
  std::vector<double> values(rows.size());
  std::transform(rows.begin(), rows.end(), values.begin(), measure);
  const double middle = median(values);
  for (double& value : values) value = std::abs(value - middle);
  const double spread = std::max(median(values) / kMadPerSigma, kLeastVariation * std::abs(middle));
  for (BreakdownRow& row : rows) {
    const double value = measure(row);
    const double larger = std::max(std::abs(value), std::abs(middle));
    const double hits = row.samples * std::abs(value != 0 ? row.share * larger / value : middle);
    const double noise = row.samples > 0 ? larger / std::sqrt(std::max(hits, 1.0)) : 0;
    const double sigma = std::max(std::hypot(spread, noise), larger / 100);
    if (sigma > 0 && std::abs(value - middle) / sigma > std::abs(row.score)) row.score = (value - middle) / sigma;
  }
}

}  // namespace

Breakdown rank_breakdown(std::string label, std::vector<BreakdownRow> rows, size_t limit) {
  if (rows.size() >= kFewestRowsToJudge) {
    raise_scores(rows, [](const BreakdownRow& row) { return row.share; });
    raise_scores(rows, [](const BreakdownRow& row) { return row.process_level; });
  }
  for (BreakdownRow& row : rows) row.unusual = std::abs(row.score) >= kUnusualScore;
  const auto key = [](const BreakdownRow& row) {
    return std::tuple(row.unusual ? -std::abs(row.score) : 0, -std::abs(as_double(row.total)),
                      std::string_view(row.value));
  };
  std::sort(rows.begin(), rows.end(), [&](const BreakdownRow& a, const BreakdownRow& b) { return key(a) < key(b); });
  const size_t count = rows.size();
  if (limit != 0 && limit < count) rows.resize(limit);
  return {std::move(label), std::move(rows), count};
}

}  // namespace ingle
