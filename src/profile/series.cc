#include "profile/series.h"

#include <fmt/core.h>

#include "base/text.h"

namespace ingle {

std::string_view label_value(const Labels& labels, std::string_view name) {
  const auto found = labels.find(name);
  return found == labels.end() ? std::string_view() : found->second;
}

std::string format_labels(const Labels& labels) {
  std::vector<std::string> parts;
  for (const auto& [name, value] : labels) parts.push_back(fmt::format("{}={}", printable(name), in_quotes(value)));
  return fmt::format("{{{}}}", join(parts, ","));
}

Status check_labels(const Labels& labels, const Limits& limits) {
  if (label_value(labels, kServiceLabel).empty()) return fail(Fault::kUsage, "the service has no name");
  if (labels.size() > limits.max_series_labels) {
    return fail(Fault::kUsage, fmt::format("{} labels are over the limit of {} (max_series_labels)", labels.size(),
                                           limits.max_series_labels));
  }
  for (const auto& [name, value] : labels) {
    if (name.empty())
      return fail(Fault::kUsage, fmt::format("the label with the value {} has no name", in_quotes(value)));
    if (name.size() + value.size() > limits.max_label_bytes) {
      return fail(Fault::kUsage, fmt::format("the label {} is over the limit of {} bytes (max_label_bytes)",
                                             in_quotes(name), limits.max_label_bytes));
    }
  }
  return {};
}

}  // namespace ingle
