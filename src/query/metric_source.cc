#include "query/metric_source.h"

namespace ingle {

MetricSource::MetricSource(const Matches& matched, MetricInfo wanted)
    : scrapes(matched), metric(std::move(wanted)), columns(matched.shapes.size()) {
  for (size_t shape = 0; shape < columns.size(); ++shape) {
    const std::vector<SampleType>& types = scrapes.shapes[shape]->types;
    for (size_t index = 0; index < types.size(); ++index) {
      std::optional<MetricColumn> column = MetricColumn::of(types[index]);
      if (column && metric_of(*column) == metric) columns[shape].push_back({index, std::move(*column)});
    }
  }
}

MetricInfo metric_of(const MetricColumn& column) {
  const MetricInfo::Form form = column.role == MetricColumn::kCounter  ? MetricInfo::kRate
                                : column.role == MetricColumn::kGauge  ? MetricInfo::kLevel
                                : column.role == MetricColumn::kBucket ? MetricInfo::kQuantile
                                                                       : MetricInfo::kMean;
  return {column.metric, column.unit, form, column.quantile};
}

MetricInfo requests_metric() { return {std::string(kRequestsMetric)}; }

}  // namespace ingle
