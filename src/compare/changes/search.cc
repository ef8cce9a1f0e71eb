#include "compare/changes/search.h"

#include <algorithm>

#include "compare/changes/describe.h"
#include "compare/changes/majority.h"

namespace ingle::changes {
namespace {

// Passes a source on, and adds what earlier stages hold to each request for memory.
class Holding : public StackSource {
 public:
  explicit Holding(StackSource& source) : source_(source) {}

  void hold(uint64_t bytes) { held_ = bytes; }
  Status read(TimeRange hours, bool by_process, const Take& take) override {
    return source_.read(hours, by_process, take);
  }
  Status allow(uint64_t bytes) override { return source_.allow(held_ + bytes); }

 private:
  StackSource& source_;
  uint64_t held_ = 0;
};

TimeRange hours_of(const ServiceFacts& facts) {
  TimeRange all = {kMaxTime, 0};
  for (const Presence& presence : facts.presences)
    all = {std::min(all.from, presence.hour()), std::max(all.to, presence.hour() + kHour)};
  return all;
}

}  // namespace

Result<std::vector<FoundChange>> search_service(const ServiceFacts& facts, StackSource& source) {
  if (facts.presences.empty()) return std::vector<FoundChange>();
  StackFolder folder;
  INGLE_ASSIGN(HourlyStacks stacks, read_hourly_stacks(facts, hours_of(facts), source, folder));
  if (std::ssize(stacks.hours) * kHour < kShortestHistory) return std::vector<FoundChange>();
  const std::vector<Rollout> rollouts = find_rollouts(facts, stacks.hours);
  Holding holding(source);
  holding.hold(folder.memory_bytes());
  INGLE_ASSIGN(const std::vector<Respelling> respellings,
               unify_spelling(stacks, folder.functions(), rollouts, holding));

  holding.hold(folder.memory_bytes() + StackSeries::most_bytes(stacks));
  INGLE_TRY(holding.allow(stacks.memory_bytes()));
  StackSeries series(stacks, folder.functions(), facts);
  stacks.cells = {};
  INGLE_ASSIGN(std::vector<Suspect> suspects,
               find_suspects(series, folder.functions(), rollouts, facts.type.kind, stacks.is_sampled, holding));
  INGLE_ASSIGN(const auto testimonies,
               hear_processes(suspects, facts, {folder, respellings, series, stacks.sample_value}, holding));

  std::vector<Suspect> confirmed;
  for (size_t index = 0; index < suspects.size(); ++index) {
    const Ruling ruling = rule_on(suspects[index], testimonies[index], facts, rollouts);
    if (ruling == Ruling::kApartFromRollout) suspects[index].shift.rollout.reset();
    if (ruling != Ruling::kRejected) confirmed.push_back(std::move(suspects[index]));
  }
  return describe_changes(confirmed, series, folder.functions(), facts, rollouts);
}

}  // namespace ingle::changes
