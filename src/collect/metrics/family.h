// What one page of metrics says of the series that some rules name.
#pragma once

#include <array>
#include <bitset>
#include <cmath>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "collect/metrics/rule.h"

namespace ingle {

struct MetricFamily {
  // Of one rule on one target.
  static constexpr size_t kMostMembers = 100'000;

  // The samples that may belong to a rule, by the ending of their name. Its own name has none.
  enum Ending { kOwn, kTotal, kSum, kCount, kCreated, kBucket, kEndingCount };

  // Those with the same labels, `le` aside. What is absent, not finite or absurdly large is NaN.
  struct Member {
    std::array<double, kBucket> values = {NAN, NAN, NAN, NAN, NAN};
    std::vector<std::pair<double, double>> buckets;  // By upper bound, with the count up to it.
  };

  std::string type;                              // From its # TYPE line.
  std::bitset<kEndingCount> endings;             // Of the samples that match.
  std::unordered_map<uint64_t, Member> members;  // By a hash of the labels. It stops at one too many.
  std::string other_labels;                      // Of the first sample that does not match, if there is one.
};

// One for each rule. Fails if the text is in another format, or a sample that a rule names is malformed.
Result<std::vector<MetricFamily>> read_families(std::string_view text, const std::vector<MetricRule>& rules);

// Says why nothing in the text matches the rule.
std::string explain_absence(std::string_view text, const MetricRule& rule, const MetricFamily& family);

// Without _total, _sum or _count.
std::string_view stem_of(std::string_view name);

}  // namespace ingle
