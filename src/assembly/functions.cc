#include "assembly/functions.h"

#include <algorithm>
#include <cmath>

#include "profile/perf_event.h"

namespace ingle::assembly {
namespace {

template <class Named>
void rename_in(std::vector<Named>& counters, const std::string& from, const std::string& to) {
  for (Named& counter : counters) counter.name = counter.name == from ? to : counter.name;
  std::sort(counters.begin(), counters.end(), [](const Named& a, const Named& b) { return a.name < b.name; });
}

// One that was recorded with other terms, as "cycles:ppp" for "cycles", takes the name of `counter`.
ProfileReader with_spelling(ProfileReader profile, const std::string& counter) {
  std::vector<std::string> alike = lnt::counter_names(*profile.index);
  std::erase_if(alike, [&](const std::string& name) { return !is_same_perf_event(name, counter); });
  if (alike.size() != 1 || alike[0] == counter) return profile;
  auto index = std::make_shared<lnt::Index>(*profile.index);
  rename_in(index->counters, alike[0], counter);
  for (lnt::Function& function : index->functions) rename_in(function.counters, alike[0], counter);
  const auto code = [read = std::move(profile.code), from = alike[0], counter](size_t function) {
    Result<lnt::Code> own = read(function);
    if (own) std::replace(own->counters.begin(), own->counters.end(), from, counter);
    return own;
  };
  return {std::move(index), code};
}

}  // namespace

std::vector<FunctionCost> rank_functions(const lnt::Index& index, std::string_view counter) {
  std::vector<FunctionCost> ranked;
  for (const Cost& cost : costs_of(index, counter)) ranked.push_back({static_cast<uint32_t>(ranked.size()), cost});
  std::stable_sort(ranked.begin(), ranked.end(),
                   [](const auto& a, const auto& b) { return a.cost.share > b.cost.share; });
  return ranked;
}

Result<Disassembly> read_function(const ProfileReader& profile, uint32_t function, std::string_view counter) {
  INGLE_ASSIGN(const lnt::Code code, profile.code(function));
  return analyse(*profile.index, profile.index->functions[function], code, counter);
}

const std::string& ProfileComparison::name_at(const Pair& at) const {
  const size_t side = at[kTarget] == kNone ? kBase : kTarget;
  return profiles[side].index->functions[at[side]].name;
}

const FunctionChange* ProfileComparison::most_changed() const {
  for (const FunctionChange& change : functions) {
    if (change.match.kind != FunctionMatch::kAlone) return &change;
  }
  return functions.empty() ? nullptr : functions.data();
}

Result<CodeComparison> ProfileComparison::code_at(const Pair& at) const {
  Both<std::optional<Disassembly>> sides;
  for (size_t side = 0; side < 2; ++side) {
    if (at[side] == kNone) continue;
    INGLE_ASSIGN(sides[side], read_function(profiles[side], at[side], counter));
  }
  return compare_code(std::move(sides), values);
}

ProfileComparison compare_profiles(Both<ProfileReader> profiles, std::string counter, Values values) {
  for (ProfileReader& profile : profiles) profile = with_spelling(std::move(profile), counter);
  ProfileComparison result{std::move(profiles), std::move(counter), values};
  Both<std::vector<Cost>> costs;
  for (size_t side = 0; side < 2; ++side) {
    costs[side] = costs_of(*result.profiles[side].index, result.counter);
    if (std::any_of(costs[side].begin(), costs[side].end(), [](const Cost& cost) { return !cost.count; }))
      result.values = Values::kShare;
  }
  for (const FunctionMatch& match : match_functions(result.profiles)) {
    const auto cost = [&](size_t side) { return match.at[side] == kNone ? Cost{0, 0} : costs[side][match.at[side]]; };
    const auto value = [&](size_t side) {
      return result.values == Values::kCount ? *cost(side).count : cost(side).share;
    };
    result.functions.push_back({match, {cost(kBase), cost(kTarget)}, change_between(value(kBase), value(kTarget))});
  }
  std::stable_sort(result.functions.begin(), result.functions.end(), [](const auto& a, const auto& b) {
    const auto rank = [](const FunctionChange& change) {
      return std::pair(std::abs(change.delta), change.costs[0].share + change.costs[1].share);
    };
    return rank(a) > rank(b);
  });
  return result;
}

}  // namespace ingle::assembly
