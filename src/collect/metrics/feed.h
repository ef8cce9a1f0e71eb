#pragma once

#include <optional>
#include <string>
#include <vector>

#include "collect/metrics/tracker.h"
#include "profile/series.h"

namespace ingle {

// Turns the successive pages of one metrics endpoint into profiles of kMetricsKind. Not thread-safe.
class MetricsFeed {
 public:
  struct Output {
    std::string transfer;  // Empty if there is nothing to store, as after a baseline.
    Timing timing;
    std::vector<std::string> problems;  // One for each rule that cannot be followed. The others are not held back.
  };

  MetricsFeed(std::vector<MetricRule> rules, Nanos interval)
      : rules_(std::move(rules)), interval_(interval), trackers_(rules_.size()) {}

  // As Feed::accept(): times are ours, and a failure leaves the feed as it was.
  Result<Output> accept(std::string_view body, Nanos requested, const Limits& limits);

 private:
  std::optional<Timing> advance(Nanos requested);

  std::vector<MetricRule> rules_;
  Nanos interval_;
  std::vector<MetricTracker> trackers_;  // One for each rule.
  std::optional<Nanos> last_accepted_;
};

}  // namespace ingle
