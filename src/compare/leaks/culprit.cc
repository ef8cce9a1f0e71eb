#include "compare/leaks/culprit.h"

#include <algorithm>
#include <map>

namespace ingle::leaks {
namespace {

constexpr size_t kMostCallersUp = 3;

using Snapshots = std::span<const Holdings>;
using Amounts = std::map<Site, double>;

struct StackGrowth {
  Site stack = 0;
  double growth = 0;
  double held = 0;
  std::vector<const Place*> own;  // Its calls in the service's code, innermost first.
};

// Of each stack of that function.
Amounts floors_in(Snapshots snapshots, Site function, const Holders& holders) {
  Amounts least;
  for (const Holdings& snapshot : snapshots) {
    Amounts now;
    for (const auto& [stack, amount] : snapshot.stacks) {
      if (holders.function_of(stack) == function) now[stack] += amount;
    }
    if (&snapshot == snapshots.data()) least = now;
    for (auto& [stack, amount] : least) amount = std::min(amount, now[stack]);
  }
  return least;
}

// Those that grew most come first.
std::vector<StackGrowth> growth_between(Snapshots early, Snapshots late, Site site, const Holders& holders) {
  Amounts before = floors_in(early, holders.function_of(site), holders);
  std::vector<StackGrowth> stacks;
  for (const auto& [stack, held] : floors_in(late, holders.function_of(site), holders)) {
    const bool counts = holders.is_function(site) || stack == site;
    StackGrowth entry{stack, counts ? std::max(held - before[stack], 0.0) : 0, held};
    for (const Holders::Call* call : holders.calls_in(stack)) {
      if (call->is_own) entry.own.push_back(&call->place);
    }
    std::reverse(entry.own.begin(), entry.own.end());
    stacks.push_back(std::move(entry));
  }
  std::stable_sort(stacks.begin(), stacks.end(), [](const auto& a, const auto& b) { return a.growth > b.growth; });
  return stacks;
}

// The stacks of one line may each grow less than one of another.
const StackGrowth& top_of_top_line(const std::vector<StackGrowth>& stacks, const Holders& holders) {
  std::map<const Holders::Call*, double> by_line;
  for (const StackGrowth& entry : stacks) by_line[&holders.holder_in(entry.stack)] += entry.growth;
  return *std::max_element(stacks.begin(), stacks.end(), [&](const StackGrowth& a, const StackGrowth& b) {
    return by_line[&holders.holder_in(a.stack)] < by_line[&holders.holder_in(b.stack)];
  });
}

// Null unless nearly all of the line's growth comes through one caller, and much of what it holds does not.
const Place* caller_to_blame(const StackGrowth& top, const std::vector<StackGrowth>& stacks) {
  for (size_t up = 1; up <= kMostCallersUp && up < top.own.size(); ++up) {
    StackGrowth line;
    StackGrowth through;
    for (const StackGrowth& entry : stacks) {
      if (entry.own.empty() || entry.own[0] != top.own[0]) continue;
      const bool is_through = entry.own.size() > up && entry.own[up]->function == top.own[up]->function;
      line = {0, line.growth + entry.growth, line.held + entry.held};
      if (is_through) through = {0, through.growth + entry.growth, through.held + entry.held};
    }
    if (through.growth < 0.8 * line.growth) return nullptr;
    if (through.held < 0.8 * line.held) return top.own[up];
  }
  return nullptr;
}

TimeRange time_of(Snapshots snapshots) {
  return {round_down(snapshots.front().time, kMillisecond),
          round_down(snapshots.back().time, kMillisecond) + kMillisecond};
}

}  // namespace

Culprit find_culprit(Snapshots snapshots, Site site, const Holders& holders) {
  // A cache in the same function has mostly filled by the middle. But a slice may not have doubled since.
  const size_t few = std::max<size_t>(snapshots.size() / 8, 1);
  Snapshots early = snapshots.subspan((snapshots.size() - 1) * 2 / 5, few);
  Snapshots late = snapshots.last(few);
  std::vector<StackGrowth> stacks = growth_between(early, late, site, holders);
  if (stacks.empty() || stacks[0].growth == 0) {
    early = snapshots.first(1);
    late = snapshots.last(1);
    stacks = growth_between(early, late, site, holders);
  }
  Culprit culprit{{holders.name_of(holders.function_of(site))}, {}, time_of(early), time_of(late)};
  if (stacks.empty()) return culprit;

  const StackGrowth& top = top_of_top_line(stacks, holders);
  const Place* caller = caller_to_blame(top, stacks);
  culprit.place = caller != nullptr ? *caller : holders.holder_in(top.stack).place;
  for (const Holders::Call* call : holders.calls_in(top.stack)) culprit.stack.push_back(call->place.function);
  return culprit;
}

}  // namespace ingle::leaks
