#include "compare/changes/majority.h"

#include <algorithm>
#include <map>
#include <set>

#include "analysis/median.h"
#include "compare/both.h"

namespace ingle::changes {
namespace {

// The median process must show this much of the fleet's step, and by so many deviations of the processes.
constexpr double kLeastPart = 0.45;
constexpr double kLeastDeviations = 3;
constexpr size_t kEnoughVotes = 5;
// A process that was profiled for less than this part of the usual time has no vote.
constexpr double kLeastSeconds = 0.3;
// From the median distance to the standard deviation, and from the error of a mean to that of a median.
constexpr double kDeviationsInMedian = 1.48;
constexpr double kErrorOfMedian = 1.2;

// One process on one side of the step.
struct Vote {
  double part = 0;
  double expected = 0;  // If it were like the fleet in the same hours.
  double whole = 0;
  double seconds = 0;

  double excess() const {
    const double floor = kFloorShare * whole + 0.5;
    return std::log((part + floor) / (expected + floor));
  }
};
using Votes = std::map<uint64_t, Vote>;

struct Sided {
  const Testimony* testimony = nullptr;
  size_t side = 0;
  double expected = 0;
};

// Holding each process against the fleet in the same hour takes out the traffic's cycles. Where the hour has both
// sides, the target's are expected to cost `factor` times as much.
void expect_like_fleet(std::vector<Sided>& all, double factor) {
  std::map<size_t, std::pair<double, double>> hours;
  for (Sided& one : all) {
    one.expected = one.testimony->expected * (one.side == kTarget ? factor : 1);
    hours[one.testimony->hour].first += one.testimony->expected;
    hours[one.testimony->hour].second += one.expected;
  }
  for (Sided& one : all) {
    const auto [plain, raised] = hours[one.testimony->hour];
    one.expected *= raised > 0 ? plain / raised : 0;
  }
}

Both<Votes> votes_of(const std::vector<Sided>& all, const ServiceFacts& facts, uint64_t Lineage::*key) {
  Both<Votes> sides;
  for (const Sided& one : all) {
    const Testimony& testimony = *one.testimony;
    Vote& vote = sides[one.side][facts.processes[testimony.presence->process].*key];
    vote = {vote.part + testimony.part, vote.expected + one.expected, vote.whole + testimony.whole,
            vote.seconds + testimony.presence->seconds};
  }
  for (Votes& votes : sides) {
    std::vector<double> seconds;
    for (const auto& [process, vote] : votes) seconds.push_back(vote.seconds);
    const double least = kLeastSeconds * median(std::move(seconds));
    std::erase_if(votes, [&](const auto& entry) { return entry.second.seconds < least; });
  }
  return sides;
}

// Of two values either may be the odd one, so the lower is taken, or with a `lean` below 0 the higher.
Estimate middle_of(const std::vector<double>& values, double lean) {
  if (values.size() == 2) return {(lean > 0) == (values[0] < values[1]) ? values[0] : values[1], 0};
  const double middle = median(values);
  std::vector<double> distances;
  distances.reserve(values.size());
  for (const double value : values) distances.push_back(std::abs(value - middle));
  // The median's own distance of 0 would make a few values seem closer than they are.
  if (values.size() % 2 == 1) distances.erase(std::min_element(distances.begin(), distances.end()));
  const double deviation = values.size() == 3 ? std::min(distances[0], distances[1]) : median(distances);
  return {middle, kErrorOfMedian * kDeviationsInMedian * deviation / std::sqrt(static_cast<double>(values.size()))};
}

std::vector<double> paired_differences(const Both<Votes>& sides) {
  std::vector<double> differences;
  for (const auto& [process, before] : sides[kBase]) {
    const auto after = sides[kTarget].find(process);
    if (after != sides[kTarget].end()) differences.push_back(after->second.excess() - before.excess());
  }
  return differences;
}

// The step of the median process: each against itself or its host if enough can be, and else as two groups.
std::optional<Estimate> usual_jump(const std::vector<Sided>& all, const ServiceFacts& facts, double jump,
                                   bool may_pair) {
  const Both<Votes> sides = votes_of(all, facts, &Lineage::process);
  const size_t fewer = std::min(sides[kBase].size(), sides[kTarget].size());
  if (fewer == 0) return {};
  std::vector<double> differences = paired_differences(sides);
  if (2 * differences.size() < fewer) differences = paired_differences(votes_of(all, facts, &Lineage::host));
  // The only pair may be the odd process.
  const bool is_alone = differences.size() == 1 && sides[kBase].size() + sides[kTarget].size() > 2;
  if (may_pair && 2 * differences.size() >= fewer && !is_alone) {
    const Estimate excess = middle_of(differences, jump);
    return Estimate{jump + excess.value, excess.error};
  }
  Both<std::vector<double>> excesses;
  for (const size_t side : {kBase, kTarget}) {
    for (const auto& [process, vote] : sides[side]) excesses[side].push_back(vote.excess());
  }
  const Both<Estimate> middles = {middle_of(excesses[kBase], -jump), middle_of(excesses[kTarget], jump)};
  // A few that happen to agree are not that sure.
  const double least_error = fewer < kEnoughVotes ? std::abs(jump) / (2 * kLeastDeviations) : 0;
  return Estimate{jump + middles[kTarget].value - middles[kBase].value,
                  std::max(least_error, std::hypot(middles[kBase].error, middles[kTarget].error))};
}

bool bears_out(const std::optional<Estimate>& usual, double jump) {
  return usual && usual->value / jump >= kLeastPart && std::abs(usual->value) >= kLeastDeviations * usual->error;
}

bool is_confirmed_by_time(const Suspect& suspect, const std::vector<Testimony>& testimonies,
                          const ServiceFacts& facts) {
  std::vector<Sided> all;
  for (const Testimony& testimony : testimonies) {
    if (testimony.hour < suspect.shift.first) all.push_back({&testimony, kBase});
    if (testimony.hour >= suspect.shift.last) all.push_back({&testimony, kTarget});
  }
  expect_like_fleet(all, 1);
  return bears_out(usual_jump(all, facts, suspect.shift.jump.value, true), suspect.shift.jump.value);
}

// Those of the hours that have both sides.
std::vector<Sided> side_by_side(std::vector<Sided> all) {
  std::map<size_t, Both<bool>> hours;
  for (const Sided& one : all) hours[one.testimony->hour][one.side] = true;
  std::erase_if(all, [&](const Sided& one) { return !hours[one.testimony->hour][1 - one.side]; });
  return all;
}

// The error that an hour's `noise` gives the difference between two halves of the fleet. Few processes may agree by
// chance, and so seem surer.
double chance_between(const std::vector<Sided>& together, double noise) {
  std::set<size_t> hours;
  for (const Sided& one : together) hours.insert(one.testimony->hour);
  return std::sqrt(4 * noise / static_cast<double>(hours.size()));
}

// With few processes the chance of which objects a heap profile has sampled lasts, and looks like a step.
bool may_be_sampling(const Suspect& suspect, const std::vector<Testimony>& testimonies, const ServiceFacts& facts) {
  constexpr size_t kEnoughProcesses = 3;
  constexpr double kDeviations = 4;
  if (facts.type.kind != Kind::kGauge || testimonies.empty()) return false;
  const Testimony& last = testimonies.back();
  const auto beside = std::count_if(testimonies.begin(), testimonies.end(),
                                    [&](const Testimony& other) { return other.hour == last.hour; });
  const auto level = facts.levels.find(last.presence->hour());
  if (static_cast<size_t>(beside) >= kEnoughProcesses || level == facts.levels.end()) return false;
  const double low = suspect.extent.low_part;
  return suspect.extent.share * level->second < kDeviations * kDeviations * facts.period * (1 + low) / (1 - low);
}

}  // namespace

Ruling rule_on(const Suspect& suspect, const std::vector<Testimony>& testimonies, const ServiceFacts& facts,
               const std::vector<Rollout>& rollouts) {
  if (may_be_sampling(suspect, testimonies, facts)) return Ruling::kRejected;
  if (!suspect.shift.rollout)
    return is_confirmed_by_time(suspect, testimonies, facts) ? Ruling::kConfirmed : Ruling::kRejected;

  const Rollout& rollout = rollouts[*suspect.shift.rollout];
  const double factor = std::max(1 + std::expm1(suspect.shift.jump.value) / rollout.reach, 1e-3);
  const double jump = std::log(factor);
  std::vector<Sided> all;
  for (const Testimony& testimony : testimonies) {
    const bool is_new = testimony.presence->build == rollout.to;
    if (is_new || testimony.presence->build == rollout.from) all.push_back({&testimony, is_new ? kTarget : kBase});
  }
  expect_like_fleet(all, factor);
  const std::vector<Sided> together = side_by_side(all);
  const std::optional<Estimate> beside = usual_jump(together, facts, jump, false);
  // Two builds may share an hour and never have run together.
  if (suspect.needs_both_builds && (rollout.time.length() == 0 || !bears_out(beside, jump))) return Ruling::kRejected;
  const bool are_alike = beside && beside->value / jump < kLeastPart / 2 &&
                         std::abs(jump - beside->value) > 3 * kLeastDeviations * beside->error &&
                         std::abs(jump - beside->value) > kLeastDeviations * chance_between(together, suspect.noise);
  if (!are_alike) return bears_out(usual_jump(all, facts, jump, true), jump) ? Ruling::kConfirmed : Ruling::kRejected;
  const bool stands = !suspect.rests_on_rollout && is_confirmed_by_time(suspect, testimonies, facts);
  return stands ? Ruling::kApartFromRollout : Ruling::kRejected;
}

}  // namespace ingle::changes
