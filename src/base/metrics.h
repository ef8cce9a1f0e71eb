#pragma once

#include <initializer_list>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

namespace ingle {

// Describes a metric. Define one as a constant beside the code that updates it.
struct Metric {
  enum Type { kCounter, kGauge };

  std::string_view name;
  Type type;
  std::string_view help;
};

// The process's own measurements, in Prometheus's text format. Thread-safe.
// Label values must come from a small set: each combination is kept for good.
class Metrics {
 public:
  using Labels = std::initializer_list<std::pair<std::string_view, std::string_view>>;

  void add(const Metric& metric, Labels labels = {}, double amount = 1);
  void set(const Metric& metric, Labels labels, double value);

  std::string text() const;

 private:
  struct Family {
    Metric metric;
    std::map<std::string, double> values;  // By labels as they are printed.
  };

  double& value_of(const Metric& metric, Labels labels);

  mutable std::mutex mutex_;
  std::map<std::string_view, Family> families_;
};

}  // namespace ingle
