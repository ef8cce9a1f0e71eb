#include "collect/metrics/tracker.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/text.h"

namespace ingle {
namespace {

using Member = MetricFamily::Member;

// A series that comes back within this time goes on from its last value. Any other new one began at zero.
constexpr Nanos kLongestAbsence = kHour;

// How a family is read: the role of the result, which for a mean is kSum, and the samples that tell of a reset.
struct Plan {
  MetricColumn::Role role = MetricColumn::kCounter;
  MetricFamily::Ending ending = MetricFamily::kOwn;
};

// For a target that does not say.
std::string guessed_type(const MetricRule& rule, const MetricFamily& family) {
  if (family.endings[MetricFamily::kBucket]) return "histogram";
  if (family.endings[MetricFamily::kSum] && family.endings[MetricFamily::kCount]) return "summary";
  const bool counts = rule.name == kRequestsMetric || stem_of(rule.family) != rule.family ||
                      rule.family.ends_with("_bucket") || !family.endings[MetricFamily::kOwn];
  return counts ? "counter" : "gauge";
}

Result<Plan> plan_for(const MetricRule& rule, const MetricFamily& family) {
  std::string type = rule.type.empty() ? family.type : rule.type;
  if (type.empty() || type == "untyped" || type == "unknown") type = guessed_type(rule, family);
  const auto unfit = [&](std::string_view cause) {
    return fail(Fault::kBadInput, fmt::format("{} is a {}, {}", printable(rule.family), printable(type), cause));
  };
  const auto needing = [&](Plan plan, std::string_view samples) -> Result<Plan> {
    if (family.endings[plan.ending] && (plan.role != MetricColumn::kSum || family.endings[MetricFamily::kSum]))
      return plan;
    return unfit(fmt::format("but the target lacks its {}", samples));
  };
  if (rule.quantile != 0) {
    if (type != "histogram") return unfit("and only a histogram has quantiles that add up");
    return needing({MetricColumn::kBucket, MetricFamily::kBucket}, "_bucket samples with le");
  }
  const auto picks_quantile = [](const LabelMatcher& matcher) { return matcher.name == "quantile"; };
  if (type == "summary" && std::any_of(rule.matchers.begin(), rule.matchers.end(), picks_quantile))
    return unfit("whose quantiles do not add up over processes; leave that label out for the mean");
  if (type == "histogram" || type == "summary")
    return needing({rule.name == kRequestsMetric ? MetricColumn::kCounter : MetricColumn::kSum, MetricFamily::kCount},
                   "_sum or _count");
  const MetricFamily::Ending ending = family.endings[MetricFamily::kOwn] ? MetricFamily::kOwn : MetricFamily::kTotal;
  if (type == "counter") return needing({MetricColumn::kCounter, ending}, "samples");
  if (rule.name == kRequestsMetric) return unfit("and this name is for a counter; if it is one, set `type: counter`");
  return needing({MetricColumn::kGauge, ending}, "samples");
}

// The unit that is stored, and what the target's values are multiplied by for it.
std::pair<std::string, double> unit_of(const MetricRule& rule) {
  if (rule.name == kRequestsMetric || rule.family.ends_with("_count")) return {"count", 1};
  const std::string_view stem = stem_of(rule.family);
  const std::string_view word = stem.substr(stem.find_last_of("_.") + 1);
  if (word == "bytes") return {"bytes", 1};
  const Nanos length = word == "ms" || word.ends_with("seconds") ? nanoseconds_in(word) : 0;
  return length != 0 ? std::pair<std::string, double>("seconds", to_seconds(length))
                     : std::pair<std::string, double>("count", 1);
}

bool is_usable(const Plan& plan, const Member& member) {
  if (plan.ending == MetricFamily::kBucket) return !member.buckets.empty();
  return !std::isnan(member.values[plan.ending]) &&
         (plan.role != MetricColumn::kSum || !std::isnan(member.values[MetricFamily::kSum]));
}

// A sum tells nothing, since observations may be negative.
bool began_anew(const Plan& plan, const Member& before, const Member& now) {
  if (!is_usable(plan, before) ||
      std::abs(now.values[MetricFamily::kCreated] - before.values[MetricFamily::kCreated]) > 0)
    return true;
  if (plan.ending != MetricFamily::kBucket) return now.values[plan.ending] < before.values[plan.ending];
  return !std::equal(
      before.buckets.begin(), before.buckets.end(), now.buckets.begin(), now.buckets.end(),
      [](auto earlier, auto later) { return earlier.first == later.first && earlier.second <= later.second; });
}

// The sums over a family's members.
struct Increases {
  double own = 0;
  double sum = 0;
  std::map<std::pair<double, double>, double> buckets;  // By lower and upper bound.

  // With no `before`, from zero.
  void add(const Plan& plan, const Member* before, const Member& now) {
    const auto increase = [&](MetricFamily::Ending ending) {
      return now.values[ending] - (before != nullptr ? before->values[ending] : 0);
    };
    if (plan.ending != MetricFamily::kBucket) own += increase(plan.ending);
    if (plan.role == MetricColumn::kSum) sum += increase(MetricFamily::kSum);
    if (plan.ending == MetricFamily::kBucket) add_buckets(before, now);
  }

  // An exporter may read its buckets while they change, so a higher one can lag behind a lower.
  void add_buckets(const Member* before, const Member& now) {
    double lower = std::min(0.0, now.buckets[0].first);
    double below = 0;
    for (size_t i = 0; i < now.buckets.size(); ++i) {
      const auto [upper, count] = now.buckets[i];
      const double up_to = std::max(below, count - (before != nullptr ? before->buckets[i].second : 0));
      buckets[{std::exchange(lower, upper), upper}] += up_to - std::exchange(below, up_to);
    }
  }
};

std::vector<MetricValue> values_of(const MetricRule& rule, const Plan& plan, const Increases& increases) {
  const auto [unit, factor] = unit_of(rule);
  if (plan.role == MetricColumn::kSum) {
    return {{{rule.name, unit, MetricColumn::kSum}, increases.sum * factor},
            {{rule.name, unit, MetricColumn::kCount}, increases.own}};
  }
  if (plan.role != MetricColumn::kBucket) return {{{rule.name, unit, plan.role}, increases.own * factor}};
  std::vector<MetricValue> values;
  values.reserve(increases.buckets.size());
  for (const auto& [bounds, count] : increases.buckets)
    values.push_back(
        {{rule.name, unit, plan.role, rule.quantile, bounds.first * factor, bounds.second * factor}, count});
  return values;
}

}  // namespace

Result<std::vector<MetricValue>> MetricTracker::next(const MetricRule& rule, MetricFamily family, Nanos now) {
  if (family.members.size() > MetricFamily::kMostMembers) {
    return fail(Fault::kTooLarge,
                fmt::format("more than {} series match; narrow the selector", MetricFamily::kMostMembers));
  }
  INGLE_ASSIGN(const Plan plan, plan_for(rule, family));
  std::erase_if(family.members, [&](const auto& entry) { return !is_usable(plan, entry.second); });
  const bool is_gauge = plan.role == MetricColumn::kGauge;
  if (is_gauge || family.members.empty()) forget();
  // A series that was long absent starts from zero. After a scrape or two, its exporter may only have failed.
  constexpr uint64_t kLongAbsence = 3;
  const uint64_t absences = std::exchange(absences_, 0);
  bool has_values = is_gauge ? !family.members.empty() : absences >= kLongAbsence || !known_.empty();

  Increases increases;
  for (auto& [labels, member] : family.members) {
    const auto before = known_.find(labels);
    const bool goes_on = before != known_.end() && !began_anew(plan, before->second.member, member);
    if (absences > 0 && goes_on) has_values = false;  // Its increase is of a longer time than this scrape's.
    increases.add(plan, goes_on ? &before->second.member : nullptr, member);
    if (!is_gauge) known_[labels] = {std::move(member), now};
  }
  if (increases.buckets.size() == 1 && std::isinf(increases.buckets.begin()->first.second))
    return fail(Fault::kBadInput, printable(rule.family) + " has no bucket but +Inf; native histograms are not read");
  const Nanos oldest = known_.size() > MetricFamily::kMostMembers ? now : now - kLongestAbsence;
  std::erase_if(known_, [&](const auto& entry) { return entry.second.seen < oldest; });
  return has_values ? values_of(rule, plan, increases) : std::vector<MetricValue>();
}

}  // namespace ingle
