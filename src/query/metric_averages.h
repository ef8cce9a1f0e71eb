// Means and quantiles over time. Their parts are added up over processes and time first, and divided last.
#pragma once

#include <span>

#include "query/metric_source.h"

namespace ingle {

// The observations above `lower` and up to `upper`, which may be infinite.
struct HistogramBucket {
  double lower = 0;
  double upper = 0;
  double count = 0;
};

// Observations are taken to lie evenly in their bucket, and those of an endless one at its start. The buckets may
// overlap, as when processes have different ones. Their counts must add up to more than 0.
double quantile_of(std::span<const HistogramBucket> buckets, double quantile);

// Adds the points for the chart's step. A step in which nothing was observed has none.
Status draw_averages(Query& query, const MetricSource& source, MetricChart& chart);

}  // namespace ingle
