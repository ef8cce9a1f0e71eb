#pragma once

#include <unordered_map>
#include <vector>

#include "base/time.h"
#include "collect/metrics/family.h"
#include "store/metric_columns.h"

namespace ingle {

struct MetricValue {
  MetricColumn column;
  double value = 0;
};

// Follows one rule on one target, and subtracts each series from itself before it adds them up.
class MetricTracker {
 public:
  // A gauge's level, or else the increases since the last call: none after forget(). A failure says why the family does
  // not suit the rule.
  Result<std::vector<MetricValue>> next(const MetricRule& rule, MetricFamily family, Nanos now);

  // Makes the next call a baseline.
  void forget() {
    known_.clear();
    absences_ = 0;
  }

  // The target answered without the rule's series, as before a first error is counted.
  void note_absence() { ++absences_; }

 private:
  struct Known {
    MetricFamily::Member member;
    Nanos seen = 0;
  };

  std::unordered_map<uint64_t, Known> known_;
  uint64_t absences_ = 0;  // In a row, up to now.
};

}  // namespace ingle
