// The Prometheus series that were scraped from a selection's processes, and the request counts of its uploads.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "query/query.h"

namespace ingle {

struct MetricInfo {
  enum Form { kRate, kLevel, kMean, kQuantile };

  std::string name;
  std::string unit = "count";  // Or "seconds" or "bytes".
  Form form = kRate;
  double quantile = 0;

  bool operator==(const MetricInfo&) const = default;

  // "rate", "level" or "average".
  std::string_view kind() const { return form == kRate ? "rate" : form == kLevel ? "level" : "average"; }
};

struct MetricList {
  std::vector<MetricInfo> metrics;  // By name. A name that has meant several things has its latest meaning.
  std::vector<std::string> warnings;
};

Result<MetricList> list_metrics(Query& query);

struct MetricChart {
  MetricInfo metric;
  Nanos step = 0;
  std::vector<Timeline::Point> points;
  std::vector<std::string> warnings;
};

// A `step` of 0 picks a fitting one. An unknown name gives no points, and a warning.
Result<MetricChart> chart_metric(Query& query, std::string_view name, Nanos step);

}  // namespace ingle
