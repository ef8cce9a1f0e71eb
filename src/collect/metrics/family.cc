#include "collect/metrics/family.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/hash.h"
#include "base/text.h"
#include "collect/metrics/exposition.h"
#include "profile/series.h"

namespace ingle {
namespace {

constexpr double kLargestValue = 1e100;
constexpr size_t kMostNamesToGuessFrom = 5000;
constexpr std::string_view kBoundLabel = "le";

using ExposedLabels = std::vector<ExpositionReader::Label>;

struct Use {
  size_t rule = 0;
  MetricFamily::Ending ending = MetricFamily::kOwn;
};

using Uses = std::map<std::string, std::vector<Use>, std::less<>>;  // By the name of a sample.

Uses uses_of(const std::vector<MetricRule>& rules) {
  Uses uses;
  for (size_t i = 0; i < rules.size(); ++i) {
    const std::string& name = rules[i].family;
    uses[name].push_back({i, MetricFamily::kOwn});
    uses[name + "_total"].push_back({i, MetricFamily::kTotal});
    uses[name + "_sum"].push_back({i, MetricFamily::kSum});
    uses[name + "_count"].push_back({i, MetricFamily::kCount});
    uses[fmt::format("{}_created", stem_of(name))].push_back({i, MetricFamily::kCreated});
    if (rules[i].quantile != 0) uses[name + "_bucket"].push_back({i, MetricFamily::kBucket});
  }
  return uses;
}

std::string_view value_of(const ExposedLabels& labels, std::string_view name) {
  const auto found = std::find_if(labels.begin(), labels.end(), [&](const auto& label) { return label.first == name; });
  return found == labels.end() ? std::string_view() : found->second;
}

// The order of labels does not matter, and an empty one is the same as none.
uint64_t hash_of(const ExposedLabels& labels, bool is_bucket) {
  uint64_t hash = 0;
  for (const auto& [name, value] : labels) {
    if (!value.empty() && (!is_bucket || name != kBoundLabel)) hash += hash_words(hash_bytes(name), hash_bytes(value));
  }
  return hash;
}

// Of several samples of one series, which OpenMetrics allows, the last counts.
void set_bucket(MetricFamily::Member& member, double bound, double count) {
  auto& buckets = member.buckets;
  const auto place = std::partition_point(buckets.begin(), buckets.end(), [&](auto b) { return b.first < bound; });
  place != buckets.end() && place->first == bound ? void(place->second = count)
                                                  : void(buckets.emplace(place, bound, count));
}

void add_sample(const MetricRule& rule, MetricFamily::Ending ending, const ExposedLabels& labels, double value,
                MetricFamily& family) {
  const auto fits = [&](const LabelMatcher& matcher) { return matcher.matches(value_of(labels, matcher.name)); };
  if (!std::all_of(rule.matchers.begin(), rule.matchers.end(), fits)) {
    if (family.other_labels.empty()) family.other_labels = format_labels(Labels(labels.begin(), labels.end()));
    return;
  }
  if (family.members.size() > MetricFamily::kMostMembers) return;
  MetricFamily::Member& member = family.members[hash_of(labels, ending == MetricFamily::kBucket)];
  const bool is_usable = std::abs(value) <= kLargestValue;
  if (ending != MetricFamily::kBucket) {
    member.values[ending] = is_usable ? value : NAN;
  } else {
    const double bound = parse_exposed_number(value_of(labels, kBoundLabel)).value_or(NAN);
    if (std::isnan(bound) || bound < -kLargestValue) return;
    if (is_usable) set_bucket(member, bound > kLargestValue ? INFINITY : bound, value);
  }
  family.endings.set(ending);
}

std::vector<std::string> names_in(std::string_view text) {
  std::set<std::string, std::less<>> names;
  for (ExpositionReader reader(text); reader.next() && names.size() < kMostNamesToGuessFrom;) {
    if (!names.contains(reader.name())) names.emplace(reader.name());
  }
  return {names.begin(), names.end()};
}

}  // namespace

std::string_view stem_of(std::string_view name) {
  for (const std::string_view ending : {"_total", "_sum", "_count"}) {
    if (name.ends_with(ending)) return name.substr(0, name.size() - ending.size());
  }
  return name;
}

Result<std::vector<MetricFamily>> read_families(std::string_view text, const std::vector<MetricRule>& rules) {
  const Uses uses = uses_of(rules);
  std::vector<MetricFamily> families(rules.size());
  bool is_first = true;
  for (ExpositionReader reader(text); reader.next(); is_first = false) {
    const auto found = uses.find(reader.name());
    const bool is_sample = reader.type().empty();
    if (found == uses.end()) {
      if (!is_first || !is_sample || reader.read_sample()) continue;
      return fail(Fault::kBadInput,
                  "the answer is no Prometheus text; it starts with " + in_quotes(text.substr(0, 40)));
    }
    INGLE_ASSIGN(const double value, is_sample ? reader.read_sample() : 0.0);
    for (const auto& [rule, ending] : found->second) {
      if (is_sample) add_sample(rules[rule], ending, reader.labels(), value, families[rule]);
      if (!is_sample && ending == MetricFamily::kOwn) families[rule].type = to_lower(reader.type());
    }
  }
  return families;
}

std::string explain_absence(std::string_view text, const MetricRule& rule, const MetricFamily& family) {
  const std::string name = printable(rule.family);
  if (!family.other_labels.empty())
    return fmt::format("no series of {} matches the selector; one has {}", name, family.other_labels);
  if (!family.type.empty()) return name + " has no series yet";
  std::vector<std::string> names = names_in(text);
  std::optional<std::string> guess = closest_word(rule.family, names);
  const auto longer = std::find_if(names.begin(), names.end(), [&](const std::string& other) {
    return other.find(rule.family) != std::string::npos;
  });
  if (!guess && longer != names.end()) guess = *longer;
  return fmt::format("the target has no {}{}", name,
                     guess ? fmt::format(" (did you mean {}?)", printable(*guess)) : "");
}

}  // namespace ingle
