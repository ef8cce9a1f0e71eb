#include "assembly/cost.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "base/text.h"
#include "profile/perf_event.h"

namespace ingle::assembly {
namespace {

size_t distance_from_time(std::string_view counter) {
  constexpr std::array<std::string_view, 5> kNearest = {"cycles", "cpu-cycles", "cpu-clock", "task-clock",
                                                        "instructions"};
  return std::find(kNearest.begin(), kNearest.end(), bare_perf_event(counter)) - kNearest.begin();
}

double sum_of_functions(const lnt::Index& index, std::string_view counter) {
  double sum = 0;
  for (const lnt::Function& function : index.functions) sum += lnt::value_of(function, counter);
  return sum;
}

Cost cost_among(const lnt::Index& index, const lnt::Function& function, std::string_view counter, double sum) {
  return {lnt::function_share(index, function, counter).value_or(sum == 0 ? 0 : lnt::value_of(function, counter) / sum),
          lnt::function_count(index, function, counter)};
}

// A profile that has a counter in one other spelling does not lack it. Files may name very many, so few are looked at.
void count_other_spellings(const std::vector<const lnt::Index*>& profiles, std::map<std::string, size_t>& lacking) {
  constexpr size_t kMostCounters = 256;
  if (lacking.size() > kMostCounters) return;
  for (const lnt::Index* index : profiles) {
    const std::vector<std::string> own = lnt::counter_names(*index);
    for (auto& [name, count] : lacking) {
      const auto is_alike = [&wanted = name](const std::string& other) { return is_same_perf_event(wanted, other); };
      if (!std::binary_search(own.begin(), own.end(), name) && std::count_if(own.begin(), own.end(), is_alike) == 1)
        --count;
    }
  }
}

}  // namespace

std::string_view name_of(Values values) { return values == Values::kCount ? "count" : "share"; }

double change_between(double base, double target) {
  constexpr double kRounding = 0x1p-22;  // A count may be the product of two floats.
  return std::abs(target - base) <= kRounding * std::max(std::abs(base), std::abs(target)) ? 0 : target - base;
}

Cost cost_of(const lnt::Index& index, const lnt::Function& function, std::string_view counter) {
  const bool needs_sum = !lnt::function_share(index, function, counter);
  return cost_among(index, function, counter, needs_sum ? sum_of_functions(index, counter) : 0);
}

std::vector<Cost> costs_of(const lnt::Index& index, std::string_view counter) {
  const double sum = sum_of_functions(index, counter);
  std::vector<Cost> costs;
  costs.reserve(index.functions.size());
  for (const lnt::Function& function : index.functions) costs.push_back(cost_among(index, function, counter, sum));
  return costs;
}

std::string_view unit_of(std::string_view counter) { return perf_event_unit(counter); }

Result<std::string> choose_counter(const std::vector<const lnt::Index*>& profiles,
                                   const std::optional<std::string>& wanted) {
  std::map<std::string, size_t> lacking;  // How many of the profiles lack each.
  for (const lnt::Index* index : profiles) {
    for (const std::string& name : lnt::counter_names(*index))
      --lacking.try_emplace(name, profiles.size()).first->second;
  }
  count_other_spellings(profiles, lacking);
  if (wanted && lacking.contains(*wanted)) return *wanted;
  const bool takes_any = !wanted || wanted->empty();
  std::optional<std::tuple<size_t, size_t, std::string>> best;
  for (const auto& [name, count] : lacking) {
    const std::tuple rank(count, distance_from_time(name), name);
    if ((takes_any || bare_perf_event(name) == *wanted) && (!best || rank < *best)) best = rank;
  }
  if (best) return std::get<std::string>(*best);
  if (takes_any) return std::string();
  constexpr size_t kMostNames = 20;
  std::vector<std::string> names;
  for (const auto& [name, count] : lacking) {
    if (names.size() < kMostNames) names.push_back(in_quotes(name));
  }
  return fail(Fault::kUsage, fmt::format("there is no counter {}; {}", in_quotes(*wanted),
                                         names.empty() ? "there are none at all" : "choose from " + join(names, ", ")));
}

}  // namespace ingle::assembly
