#include "compare/changes/routine.h"

#include <algorithm>

namespace ingle::changes {
namespace {

constexpr Nanos kWeek = 7 * kDay;
// Somewhere on earth, a weekend starts in these hours of a week that starts on a Thursday in UTC, as Unix time does.
constexpr TimeRange kStartOfWeekend = {kDay + 8 * kHour, 2 * kDay + 13 * kHour};
constexpr TimeRange kEndOfWeekend = {3 * kDay + 8 * kHour, 4 * kDay + 17 * kHour};
constexpr TimeRange kLengthOfWeekend = {40 * kHour, 67 * kHour};
// Two moves are alike if neither is more than so many times the other.
constexpr double kWidestRatio = 2;
constexpr double kLeastDeviationsOfEcho = 2.5;
constexpr size_t kMostShiftsInWeek = 6;
constexpr Nanos kLongestShift = kDay;

class Echoes {
 public:
  Echoes(const Shifts& shifts, size_t index, const std::vector<Nanos>& hours)
      : shifts_(shifts), shift_(shifts.list[index]), hours_(hours), time_(middle_of(shift_)) {}

  Nanos time() const { return time_; }

  // Whether the ratio moves by about `factor` times as much at that distance, and with no roll-out if this has one.
  bool has(TimeRange distance, double factor) const {
    const auto is_alike = [&](const Estimate& other) {
      const double ratio = other.value / (factor * shift_.jump.value);
      return other.deviations() >= kLeastDeviationsOfEcho && ratio >= 1 / kWidestRatio && ratio <= kWidestRatio;
    };
    for (const Shift& other : shifts_.list) {
      if (distance.holds(middle_of(other) - time_) && !(other.rollout && shift_.rollout) && is_alike(other.jump))
        return true;
    }
    for (size_t hour = 0; hour < hours_.size(); ++hour) {
      if (distance.holds(hours_[hour] - time_) && is_alike(shifts_.further[hour])) return true;
    }
    return false;
  }

  // Whether a move at that distance would have been seen.
  bool covers(TimeRange distance) const {
    const auto count =
        std::count_if(hours_.begin(), hours_.end(), [&](Nanos hour) { return distance.holds(hour - time_); });
    return count * kHour >= distance.length() * 3 / 4;
  }

  // It comes again after `period`, and was undone in between.
  bool recurs(Nanos period) const {
    constexpr Nanos kSlack = 90 * kMinute;
    return (has({period - kSlack, period + kSlack}, 1) && has({kHour, period}, -1)) ||
           (has({-period - kSlack, -period + kSlack}, 1) && has({-period, 0}, -1));
  }

 private:
  Nanos middle_of(const Shift& shift) const { return (hours_[shift.first] + hours_[shift.last]) / 2; }

  const Shifts& shifts_;
  const Shift& shift_;
  const std::vector<Nanos>& hours_;
  Nanos time_;
};

// A week of history holds both ends of a weekend, in one order or the other.
bool is_weekend(const Echoes& echoes, Circumstances circumstances) {
  for (const bool starts : {true, false}) {
    const bool by_calendar = (starts ? kStartOfWeekend : kEndOfWeekend).holds(echoes.time() % kWeek);
    if (!by_calendar && !circumstances.traffic_moved) continue;
    const TimeRange near = starts ? kLengthOfWeekend : TimeRange{-kLengthOfWeekend.to, -kLengthOfWeekend.from};
    const TimeRange far = {near.from + (starts ? -kWeek : kWeek), near.to + (starts ? -kWeek : kWeek)};
    if (echoes.has(near, -1) || echoes.has(far, -1)) return true;
    const bool is_unseen = !circumstances.has_rollout && !echoes.covers(near) && !echoes.covers(far);
    if (by_calendar && circumstances.has_rhythm && (is_unseen || circumstances.traffic_moved)) return true;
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
         std::abs(shifts.list[index].jump.value) < kWidestRatio * median_of(sizes);
}

}  // namespace

bool is_routine(const Shifts& shifts, size_t index, const std::vector<Nanos>& hours, Circumstances circumstances) {
  const Echoes echoes(shifts, index, hours);
  if (is_weekend(echoes, circumstances)) return true;
  if (circumstances.has_rollout) return false;
  const Shift& shift = shifts.list[index];
  return (circumstances.traffic_moved && circumstances.has_rhythm) || echoes.recurs(kDay) || echoes.recurs(kWeek) ||
         is_one_of_many(shifts, index, hours) || hours[shift.last] - hours[shift.first] > kLongestShift;
}

}  // namespace ingle::changes
