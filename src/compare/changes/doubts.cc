#include "compare/changes/doubts.h"

#include <algorithm>
#include <iterator>

namespace ingle::changes {
namespace {

constexpr double kSureDeviations = 3.5;
constexpr double kMostOfService = 0.7;
constexpr double kLeastTrafficMove = 0.08;
constexpr double kUsualMoveOfLoad = 0.2;
// A rhythm explains a shift that is no more than so many times its swing.
constexpr double kMostOverSwing = 4;
// Parts of a caller that are lighter are not asked whether they moved with the rest.
constexpr double kLeastPartOfCaller = 0.05;
// Its other callers say nothing of a function if they have less of it.
constexpr double kTellingPartOfCallee = 0.2;

// Whether `other` clearly is less than `part` of `jump`.
bool falls_short(const std::optional<Reaction>& other, double jump, double part, double deviations) {
  return other && other->value / jump < part && std::abs(jump - other->value) > deviations * other->error;
}

// The same, but not if it went the other way by as much, which tells of another cause at that time.
bool stays(const std::optional<Reaction>& other, double jump, double part, double deviations) {
  return other && other->value / jump > -part && falls_short(other, jump, part, deviations);
}

double sum_over(const Hourly& values, size_t from, size_t to) {
  double sum = 0;
  for (size_t hour = from; hour < to; ++hour) sum += values[hour];
  return sum;
}

}  // namespace

// The floor that ratios have is taken off again, so a new function rises from 0.
std::optional<Extent> Doubts::extent_of(const Lead& lead, const Ratio& ratio, double jump) const {
  constexpr size_t kHoursOfSide = 24;
  const Shift& shift = lead.shift();
  const std::vector<Shift>& all = lead.shifts->list;
  Extent extent{shift.first - std::min(shift.first, kHoursOfSide),
                std::min(shift.last + kHoursOfSide, series_.hours().size())};
  if (lead.index > 0) extent.from = std::max(extent.from, all[lead.index - 1].last);
  if (lead.index + 1 < all.size()) extent.to = std::min(extent.to, all[lead.index + 1].first);
  extent.from = std::min(extent.from, std::max<size_t>(shift.first, 1) - 1);
  extent.to = std::max(extent.to, shift.last + 1);

  const auto level = [&](bool after) {
    const auto [from, to] = after ? std::pair(shift.last, extent.to) : std::pair(extent.from, shift.first);
    const double whole = sum_over(series_.whole(), from, to);
    const double floor = kFloorShare * whole + static_cast<double>(to - from);
    return whole > 0 ? std::pair(sum_over(ratio.part, from, to) / whole, floor / whole) : std::pair(0.0, 0.0);
  };
  const auto [high, floor] = level(jump > 0);
  const double low = level(jump < 0).first == 0 ? 0 : std::max(0.0, (high + floor) * std::exp(-std::abs(jump)) - floor);
  extent.low_part = high > 0 ? low / high : 1;
  extent.share = high - low;
  if (extent.share < kLeastShareOfChange || extent.low_part > 1 - kLeastChange) return {};
  return extent;
}

std::optional<Reaction> Doubts::measure(const Lead& lead, const NodeSet& nodes, Reference::Kind kind) const {
  const std::optional<Reference> reference = reference_for(series_, nodes, kind);
  if (!reference || nodes.empty()) return {};
  return measure_shift(ratio(nodes, *reference), *lead.shifts, lead.index);
}

// Whether all the parts of the account's main caller have kept their proportions.
bool Doubts::is_callers(const Lead& lead, double jump) const {
  const std::optional<Reference> callers = reference_for(series_, lead.account->nodes, Reference::kCallers);
  if (!callers) return false;
  const uint32_t caller = std::max_element(callers->strata.begin(), callers->strata.end(), [](auto& a, auto& b) {
                            return a.theirs < b.theirs;
                          })->node;
  const std::vector<StackSeries::Node>& nodes = series_.nodes();
  for (uint32_t part = caller; part < nodes[caller].end; part = part == caller ? part + 1 : nodes[part].end) {
    const NodeSet own = part == caller ? NodeSet{caller} : series_.subtree(part);
    const double weight = series_.weight_of(own) / nodes[caller].total;
    if (weight < kLeastPartOfCaller || weight > 1 - kLeastPartOfCaller) continue;
    const Estimate apart = measure_shift(ratio(own, {Reference::kCallers, {{caller, 1}}}), *lead.shifts, lead.index);
    if (apart.deviations() > kSureDeviations && apart.value / jump < -0.6) return false;
  }
  return true;
}

// Of one caller's calls: whether the callee may as well have changed under its other callers too.
bool Doubts::is_callees(const Lead& lead, double jump) const {
  const NodeSet all = nodes_with(series_, lead.account->callee);
  const NodeSet& here = lead.account->nodes;
  NodeSet elsewhere;
  std::set_difference(all.begin(), all.end(), here.begin(), here.end(), std::back_inserter(elsewhere));
  if (series_.weight_of(elsewhere) < kTellingPartOfCallee * series_.weight_of(all)) return true;
  std::optional<Reaction> there = measure(lead, elsewhere, lead.reference.kind);
  if (!there) there = measure(lead, elsewhere, Reference::kService);
  return !falls_short(there, jump, 0.5, 2.5);
}

// The work of the whole fleet, or that of each process.
void Doubts::note_traffic(const Lead& lead, Circumstances& circumstances) const {
  Hourly work = series_.total(0);
  const Hourly own = series_.sum(lead.account->nodes);
  for (size_t hour = 0; hour < work.size(); ++hour) work[hour] = std::max(0.0, work[hour] - own[hour]);
  if (lead.reference.kind == Reference::kRequests) work = series_.requests();
  for (const Hourly& seconds : {series_.seconds(), Hourly(work.size(), 1)}) {
    const Ratio rate = rate_of(series_, work, seconds, least_dispersion_);
    const Estimate move = measure_shift(rate, *lead.shifts, lead.index);
    circumstances.traffic_moved |= std::abs(move.value) >= kLeastTrafficMove && move.deviations() >= kSureDeviations;
    const Shifts alone{{lead.shift()}};
    circumstances.traffic_turned |=
        std::abs(day_on_day(values_by_hour(rate), alone, 0, series_.hours()).value_or(0)) >= 2 * kLeastTrafficMove;
  }
}

// A leak or a cache falls at a restart, and grows again. A step has a level on each side.
bool Doubts::is_steady(const Lead& lead, const Reference& reference) const {
  constexpr size_t kHoursOfSide = 48;
  constexpr double kMostCreep = 0.4;
  const Shift& shift = lead.shift();
  size_t from = shift.first - std::min(shift.first, kHoursOfSide);
  size_t to = std::min(shift.last + kHoursOfSide, series_.hours().size());
  for (const Shift& other : lead.shifts->list) {
    // Growth is fitted as further shifts, so only those that may be changes end a side.
    const bool is_like_it = other.last <= other.first + 1 && std::abs(other.jump.value / shift.jump.value) >= 0.5;
    if (!other.rollout && !is_like_it) continue;
    if (other.last < shift.first) from = std::max(from, other.last);
    if (other.first > shift.last) to = std::min(to, other.first);
  }
  const Ratio all = ratio(lead.account->nodes, reference);
  const auto level = [&](size_t first, size_t count) {
    return sum_over(all.part, first, first + count) / std::max(sum_over(all.expected, first, first + count), 1e-9);
  };
  if (std::min(shift.first - from, to - shift.last) < (shift.last - shift.first) / 2) return false;
  const size_t before = (shift.first - from + 2) / 3;
  const size_t after = (to - shift.last + 2) / 3;
  const double step = std::abs(level(shift.last, after) - level(shift.first - before, before));
  return std::abs(level(from, before) - level(shift.first - before, before)) < kMostCreep * step &&
         std::abs(level(to - after, after) - level(shift.last, after)) < kMostCreep * step;
}

// Also notes what only a roll-out saves it from.
bool Doubts::is_traffics(const Lead& lead, bool is_apart, Upheld& upheld) const {
  const Account& account = *lead.account;
  Circumstances circumstances{.is_apart = is_apart,
                              .has_rhythm = !is_apart && kMostOverSwing * lead.swing >= std::abs(upheld.jump.value)};
  // What is left beside most of a service may be background work, which is no measure of the traffic.
  const bool is_most =
      account.part != Account::Part::kAll && account.weight > kMostOfService * series_.nodes()[0].total;
  if (is_most && circumstances.has_rhythm) return true;
  upheld.needs_both_builds = kind_ == Kind::kCounter && lead.reference.kind == Reference::kSeconds;
  if (upheld.needs_both_builds && !lead.shift().rollout) return true;
  note_traffic(lead, circumstances);
  upheld.rests_on_rollout = is_routine(*lead.shifts, lead.index, series_.hours(), circumstances);
  circumstances.has_rollout = lead.shift().rollout.has_value();
  return is_routine(*lead.shifts, lead.index, series_.hours(), circumstances);
}

std::optional<Upheld> Doubts::uphold(const Lead& lead) const {
  const Account& account = *lead.account;
  const Ratio own = ratio(account.nodes, lead.reference);
  const Reaction reaction = measure_shift(own, *lead.shifts, lead.index);
  Upheld upheld{lead.reference, reaction};
  const double jump = upheld.jump.value;
  if (upheld.jump.deviations() < kSureDeviations || jump / lead.shift().jump.value < 0.5 || !extent_of(lead, own, jump))
    return {};

  const auto against = [&](Reference::Kind kind) {
    if (kind == lead.reference.kind) return std::optional(reaction);
    return account.part == Account::Part::kAll ? std::nullopt : measure(lead, account.nodes, kind);
  };
  const std::optional<Reaction> service = against(Reference::kService);
  if (stays(service, jump, 0.35, kSureDeviations)) return {};  // Its neighbours moved, or all of the service did.
  const std::optional<Reaction> callers = against(Reference::kCallers);
  const bool callers_followed = falls_short(callers, jump, 0.5, 2);
  if (callers_followed && is_callers(lead, jump)) return {};
  upheld.stands_out = callers && callers->deviations() >= kSureDeviations && callers->value / jump > 0;
  const bool is_apart = callers && upheld.stands_out && !callers_followed && !callers->has_rhythm;
  // It costs what it did, and the rest has moved. The load often does by a little, which may only hide a step.
  if ((!is_apart || std::abs(jump) > kUsualMoveOfLoad) && stays(against(Reference::kSeconds), jump, 0.2, 3)) return {};
  if (account.part == Account::Part::kCall && is_callees(lead, jump)) return {};
  if (kind_ == Kind::kGauge && !is_steady(lead, lead.reference) && !is_steady(lead, {Reference::kSeconds, {}}))
    return {};

  if (is_traffics(lead, is_apart, upheld)) return {};
  // Processes differ less against the callers, but a neighbour that changed too spoils that measure.
  if (callers && service && upheld.stands_out) {
    const bool differ =
        std::abs(service->value - callers->value) > kSureDeviations * std::hypot(service->error, callers->error);
    const bool is_wider_better =
        differ && service->value / jump > 0 && (callers_followed || service->error < callers->error);
    upheld.reference =
        reference_for(series_, account.nodes, is_wider_better ? Reference::kService : Reference::kCallers)
            .value_or(Reference());
    upheld.jump = is_wider_better ? *service : *callers;
  }
  const std::optional<Extent> extent = extent_of(lead, own, upheld.jump.value);
  if (!extent || upheld.jump.value / lead.shift().jump.value < 0.5) return {};
  upheld.extent = *extent;
  return upheld;
}

}  // namespace ingle::changes
