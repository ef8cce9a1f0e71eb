#include "compare/changes/routine.h"

#include <algorithm>
#include <array>

#include "analysis/median.h"

namespace ingle::changes {
namespace {

constexpr Nanos kWeek = 7 * kDay;
// Somewhere on earth, a weekend starts in these hours of a week that starts on a Thursday in UTC, as Unix time does.
constexpr TimeRange kStartOfWeekend = {kDay + 8 * kHour, 2 * kDay + 13 * kHour};
constexpr TimeRange kEndOfWeekend = {3 * kDay + 8 * kHour, 4 * kDay + 17 * kHour};
constexpr TimeRange kLengthOfWeekend = {40 * kHour, 67 * kHour};
// From the start of a weekend: its hours and the first that is surely a weekday's again, and the same a week before.
constexpr std::array<std::pair<TimeRange, Nanos>, 2> kDaysAtOtherEnd = {
    {{{4 * kHour, 44 * kHour}, 54 * kHour}, {{4 * kHour - kWeek, 44 * kHour - kWeek}, 54 * kHour - kWeek}}};
// Two moves are alike if neither is more than so many times the other.
constexpr double kWidestRatio = 2;
// Where the ratio follows the day an echo is to be expected, and needs less to be believed.
constexpr double kDeviationsOfEcho = 3.5;
constexpr double kDeviationsOfEchoInRhythm = 2.5;
// No two days have quite the same rhythm, so a ratio with one needs a clearer shift.
constexpr double kLeastMeritInRhythm = 15;
constexpr size_t kMostShiftsInWeek = 6;
constexpr Nanos kLongestShift = kDay;

class Echoes {
 public:
  Echoes(const Shifts& shifts, size_t index, const std::vector<Nanos>& hours)
      : shifts_(shifts), shift_(shifts.list[index]), hours_(hours), time_(middle_of(shift_)) {}

  Nanos time() const { return time_; }

  // Whether another shift is about `factor` times this one, at that distance. Two roll-outs are no routine.
  bool has_shift(TimeRange distance, double factor, bool of_any_kind = true) const {
    return std::any_of(shifts_.list.begin(), shifts_.list.end(), [&](const Shift& other) {
      return distance.holds(middle_of(other) - time_) && (of_any_kind || !other.rollout || !shift_.rollout) &&
             is_alike(other.jump, factor);
    });
  }

  // The same, or a move that is too slight to be a shift.
  bool has(TimeRange distance, double factor) const {
    for (size_t hour = 0; hour < hours_.size(); ++hour) {
      if (distance.holds(hours_[hour] - time_) && is_alike(shifts_.further[hour], factor)) return true;
    }
    return has_shift(distance, factor, false);
  }

  // If the shift is one end of a weekend, that weekend's days also differ from the days beyond its other end. Gives
  // that difference over the one expected, from the same hours of the day, or nothing if there are too few.
  std::optional<double> beyond_weekend(bool starts) const {
    std::vector<double> differences;
    for (const auto& [weekend, weekdays] : kDaysAtOtherEnd) {
      for (size_t hour = 0; hour < hours_.size(); ++hour) {
        const Nanos distance = starts ? hours_[hour] - time_ : time_ - hours_[hour];
        const std::optional<double> value = shifts_.values[hour];
        if (!value || !weekend.holds(distance)) continue;
        const Nanos later = round_down(weekdays - distance + kDay - 1, kDay);
        if (const std::optional<double> other = value_at(hours_[hour] + (starts ? later : -later)))
          differences.push_back(*value - *other);
      }
    }
    if (differences.size() < kFewestHoursOfLevel) return {};
    return median(differences) / shift_.jump.value * (starts ? 1 : -1);
  }

  // It comes again after `period`, and was undone in between.
  bool recurs(Nanos period) const {
    constexpr Nanos kSlack = 90 * kMinute;
    return (has({period - kSlack, period + kSlack}, 1) && has({kHour, period}, -1)) ||
           (has({-period - kSlack, -period + kSlack}, 1) && has({-period, 0}, -1));
  }

 private:
  Nanos middle_of(const Shift& shift) const { return (hours_[shift.first] + hours_[shift.last]) / 2; }

  bool is_alike(const Estimate& other, double factor) const {
    const double ratio = other.value / (factor * shift_.jump.value);
    const double least =
        shifts_.swing > std::abs(shift_.jump.value) / 2 ? kDeviationsOfEchoInRhythm : kDeviationsOfEcho;
    return other.deviations() >= least && ratio >= 1 / kWidestRatio && ratio <= kWidestRatio;
  }

  std::optional<double> value_at(Nanos hour) const {
    const auto found = std::lower_bound(hours_.begin(), hours_.end(), hour);
    return found != hours_.end() && *found == hour ? shifts_.values[found - hours_.begin()] : std::nullopt;
  }

  const Shifts& shifts_;
  const Shift& shift_;
  const std::vector<Nanos>& hours_;
  Nanos time_;
};

// A week of history holds both ends of a weekend, in one order or the other.
bool is_weekend(const Echoes& echoes, Circumstances circumstances) {
  for (const bool starts : {true, false}) {
    const bool by_calendar = (starts ? kStartOfWeekend : kEndOfWeekend).holds(echoes.time() % kWeek);
    if (!by_calendar && !circumstances.traffic_moved && !(circumstances.traffic_turned && circumstances.has_rhythm))
      continue;
    const TimeRange near = starts ? kLengthOfWeekend : TimeRange{-kLengthOfWeekend.to, -kLengthOfWeekend.from};
    const TimeRange far = {near.from + (starts ? -kWeek : kWeek), near.to + (starts ? -kWeek : kWeek)};
    if (echoes.has(near, -1) || echoes.has(far, -1)) return true;
    const bool is_sure = by_calendar && circumstances.traffic_moved && circumstances.has_rhythm;
    if (is_sure && (echoes.has_shift(near, -1) || echoes.has_shift(far, -1))) return true;
    // The other end may be too slow to be a shift of its own. But a revert at another distance is no weekend's end.
    const TimeRange around = starts ? TimeRange{kHour, 4 * kDay} : TimeRange{-4 * kDay, 0};
    if (circumstances.is_apart || echoes.has_shift(around, -1)) continue;
    const std::optional<double> beyond = echoes.beyond_weekend(starts);
    const bool is_likely = is_sure || (by_calendar && circumstances.has_rhythm && !circumstances.has_rollout);
    if (beyond ? *beyond >= 1 / kWidestRatio : is_likely) return true;
  }
  return false;
}

// Of a ratio that keeps jumping about, only a shift that dwarfs the usual ones is news.
bool is_one_of_many(const Shifts& shifts, size_t index, const std::vector<Nanos>& hours) {
  std::vector<double> sizes;
  for (const Shift& shift : shifts.list) {
    if (!shift.rollout) sizes.push_back(std::abs(shift.jump.value));
  }
  const auto weeks = static_cast<size_t>(1 + (hours.back() - hours.front() - kDay) / kWeek);
  return sizes.size() > kMostShiftsInWeek * weeks &&
         std::abs(shifts.list[index].jump.value) < kWidestRatio * median(sizes);
}

// A rhythm that is not quite the same each day, or that a short history shows only once, can be fitted as shifts.
bool is_part_of_rhythm(const Shifts& shifts, size_t index, const std::vector<Nanos>& hours, bool has_rhythm) {
  constexpr Nanos kShortHistory = 36 * kHour;
  constexpr Nanos kSlowShift = 3 * kHour;
  constexpr double kWidestUsualSwing = 0.7;
  constexpr double kLeastPart = 0.4;
  const Shift& shift = shifts.list[index];
  const double size = std::abs(shift.jump.value);
  if (hours.back() - hours.front() < kShortHistory && hours[shift.last] - hours[shift.first] >= kSlowShift)
    return size < kWidestUsualSwing;
  if (!has_rhythm) return false;
  const std::optional<double> difference = day_on_day(shifts.values, shifts, index, hours);
  return difference ? *difference / shift.jump.value < kLeastPart : size < shifts.swing / 2;
}

}  // namespace

std::optional<double> day_on_day(const std::vector<std::optional<double>>& values, const Shifts& shifts, size_t index,
                                 const std::vector<Nanos>& hours) {
  const Shift& shift = shifts.list[index];
  const size_t from = index > 0 ? shifts.list[index - 1].last : 0;
  const size_t to = index + 1 < shifts.list.size() ? shifts.list[index + 1].first : hours.size();
  std::vector<double> differences;
  for (size_t hour = shift.last; hour < to; ++hour) {
    const size_t before = std::lower_bound(hours.begin(), hours.end(), hours[hour] - kDay) - hours.begin();
    if (before >= shift.first) break;
    const std::optional<double> earlier = values[before];
    const std::optional<double> later = values[hour];
    if (before >= from && hours[before] == hours[hour] - kDay && earlier && later)
      differences.push_back(*later - *earlier);
  }
  constexpr size_t kFewestPairs = 12;
  return differences.size() < kFewestPairs ? std::nullopt : std::optional(median(differences));
}

bool is_routine(const Shifts& shifts, size_t index, const std::vector<Nanos>& hours, Circumstances circumstances) {
  const Echoes echoes(shifts, index, hours);
  if (is_weekend(echoes, circumstances)) return true;
  const Shift& shift = shifts.list[index];
  if (circumstances.has_rhythm && shift.merit < kLeastMeritInRhythm) return true;
  if (circumstances.has_rollout) return false;
  return (circumstances.traffic_moved && circumstances.has_rhythm) || echoes.recurs(kDay) || echoes.recurs(kWeek) ||
         is_part_of_rhythm(shifts, index, hours, circumstances.has_rhythm) || is_one_of_many(shifts, index, hours) ||
         hours[shift.last] - hours[shift.first] > kLongestShift;
}

}  // namespace ingle::changes
