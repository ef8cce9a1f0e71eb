#include "base/metrics.h"

#include <fmt/core.h>

#include "base/text.h"

namespace ingle {
namespace {

std::string format_labels(Metrics::Labels labels) {
  std::string text;
  for (const auto& [name, value] : labels) {
    if (value.empty()) continue;  // To Prometheus that is the same.
    text += fmt::format("{}{}=\"", text.empty() ? '{' : ',', name);
    for (const char c : printable(value)) {
      if (c == '"' || c == '\\') text += '\\';
      text += c;
    }
    text += '"';
  }
  return text.empty() ? text : text + '}';
}

}  // namespace

void Metrics::add(const Metric& metric, Labels labels, double amount) {
  const std::lock_guard lock(mutex_);
  value_of(metric, labels) += amount;
}

void Metrics::set(const Metric& metric, Labels labels, double value) {
  const std::lock_guard lock(mutex_);
  value_of(metric, labels) = value;
}

std::string Metrics::text() const {
  const std::lock_guard lock(mutex_);
  std::string text;
  for (const auto& [name, family] : families_) {
    text += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name, family.metric.help,
                        family.metric.type == Metric::kCounter ? "counter" : "gauge");
    for (const auto& [labels, value] : family.values) text += fmt::format("{}{} {}\n", name, labels, value);
  }
  return text;
}

double& Metrics::value_of(const Metric& metric, Labels labels) {
  return families_.try_emplace(metric.name, Family{metric}).first->second.values[format_labels(labels)];
}

}  // namespace ingle
