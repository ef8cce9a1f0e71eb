#include "collect/metrics/rule.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "base/text.h"
#include "query/selector.h"
#include "settings/settings.h"
#include "store/metric_columns.h"

namespace ingle {
namespace {

constexpr size_t kLongestName = 64;
constexpr int64_t kLastPort = 65535;

bool has_only_letters_digits_and(std::string_view text, std::string_view others) {
  return std::all_of(text.begin(), text.end(),
                     [&](char c) { return is_letter(c) || is_digit(c) || others.find(c) != std::string_view::npos; });
}

Status set_selector(MetricRule& rule, std::string text) {
  INGLE_ASSIGN(Selector selector, Selector::parse_series(text));
  rule.selector = std::move(text);
  for (LabelMatcher& matcher : selector.matchers) {
    if (matcher.name != kProfileNameLabel) {
      rule.matchers.push_back(std::move(matcher));
    } else if (matcher.negated || matcher.pattern || !rule.family.empty()) {
      return fail(Fault::kUsage, "the selector must name exactly one metric");
    } else {
      rule.family = matcher.value;
    }
  }
  if (!rule.family.empty()) return {};
  return fail(Fault::kUsage, "this needs a selector that names a metric, as in http_requests_total{code=\"200\"}");
}

void read_quantile(const Setting& setting, MetricRule& rule) {
  if (!setting) return;
  const std::string text = setting.text();
  const char* end = std::from_chars(text.data(), text.data() + text.size(), rule.quantile).ptr;
  const bool valid = end == text.data() + text.size() && rule.quantile > 0 && rule.quantile < 1;
  if (!valid) setting.refuse(in_quotes(text) + " is not a number between 0 and 1, such as 0.99");
  if (!rule.type.empty() && rule.type != "histogram") setting.refuse("only a histogram has quantiles that add up");
  // That is how histogram_quantile() takes it.
  if (constexpr std::string_view kEnding = "_bucket"; rule.family.ends_with(kEnding))
    rule.family.resize(rule.family.size() - kEnding.size());
}

MetricRule read_rule(const std::string& name, const Setting& setting) {
  MetricRule rule{name};
  if (name.empty() || name.size() > kLongestName || !has_only_letters_digits_and(name, "_-."))
    setting.refuse(fmt::format("a metric's name has 1 to {} letters, digits, dots, - and _", kLongestName));
  const Setting selector = setting.is_map() ? setting["selector"] : setting;
  selector.check(set_selector(rule, selector.text()));
  if (!setting.is_map()) return rule;

  rule.type = to_lower(setting["type"].text());
  const std::vector<std::string> types = {"counter", "gauge", "histogram", "summary"};
  if (!rule.type.empty() && std::find(types.begin(), types.end(), rule.type) == types.end())
    setting["type"].refuse("it must be one of " + join(types, ", "));
  read_quantile(setting["quantile"], rule);
  if (name == kRequestsMetric && (rule.type == "gauge" || rule.quantile != 0))
    setting.refuse("this name is for the count of requests, which is no gauge or quantile");
  return rule;
}

}  // namespace

MetricsSettings read_metrics_settings(const Setting& job) {
  MetricsSettings settings;
  settings.path = job["metrics_path"].text(settings.path);
  settings.port = job["metrics_port"].text();
  job["metrics_port"].check(check_metrics_port(settings.port));
  for (const auto& [name, setting] : job["metrics"].entries()) settings.rules.push_back(read_rule(name, setting));
  if (settings.rules.size() > MetricsSettings::kMostRules)
    job["metrics"].refuse(fmt::format("a job may name {} metrics at most", MetricsSettings::kMostRules));
  return settings;
}

Status check_metrics_port(std::string_view port) {
  const int64_t number = parse_integer(port).value_or(0);
  if (port.empty() || (number >= 1 && number <= kLastPort)) return {};
  return fail(Fault::kUsage, in_quotes(port) + " is not the number of a port");
}

// Unless it is told otherwise, an exporter turns the dots in its names into underscores. That is what curl shows, so
// the real names are asked for only if a rule uses one.
std::vector<std::string> metrics_headers(const std::vector<MetricRule>& rules) {
  const auto is_classic = [](const MetricRule& rule) {
    return has_only_letters_digits_and(rule.family, "_:") &&
           std::all_of(rule.matchers.begin(), rule.matchers.end(),
                       [](const LabelMatcher& matcher) { return has_only_letters_digits_and(matcher.name, "_"); });
  };
  return {std::all_of(rules.begin(), rules.end(), is_classic)
              ? "Accept: text/plain;version=0.0.4,application/openmetrics-text;version=1.0.0;q=0.5,*/*;q=0.1"
              : "Accept: text/plain;version=1.0.0;escaping=allow-utf-8,"
                "application/openmetrics-text;version=1.0.0;escaping=allow-utf-8;q=0.5,*/*;q=0.1",
          "Accept-Encoding: gzip"};
}

}  // namespace ingle
