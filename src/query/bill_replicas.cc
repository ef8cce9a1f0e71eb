#include "query/bill_replicas.h"

#include <algorithm>

#include "analysis/median.h"
#include "analysis/time_ranges.h"

namespace ingle {
namespace {

// A shorter silence of a process is always a gap in its data.
constexpr Nanos kLongPause = 2 * kHour;
// If no process has two profiles, those within this time of each other are taken to have run together.
constexpr Nanos kUnknownTurn = kHour;
constexpr size_t kFewestTurns = 3;

Nanos length_of_one(const Reading& reading) { return reading.stood / static_cast<Nanos>(reading.profiles); }

// Some of the times from the start of one profile to that of the next.
std::vector<Nanos> turns_in(const std::vector<Reading>& readings) {
  std::vector<Nanos> turns;
  for (size_t i = 0; i < readings.size(); ++i) {
    const Reading& reading = readings[i];
    if (reading.profiles > 1) {
      turns.push_back((reading.time.length() - length_of_one(reading)) / static_cast<Nanos>(reading.profiles - 1));
    } else if (i + 1 < readings.size()) {
      turns.push_back(readings[i + 1].start - reading.start);
    }
  }
  return turns;
}

struct Replica {
  Nanos turn = 0;
  std::vector<TimeRange> stays;  // Each profile is held for a turn. Long pauses part them.
  double copies = 1;
  Nanos last_start = 0;           // Of a profile.
  std::optional<Nanos> replaced;  // When another took its place.

  Replica(const std::vector<Reading>& readings, Nanos usual_turn) {
    std::vector<Nanos> turns = turns_in(readings);
    turn = turns.size() >= kFewestTurns ? lower_median(std::move(turns)) : usual_turn;
    double stood = 0;
    double spanned = 0;
    for (const Reading& reading : readings) {
      append_range(stays, held(reading), kLongPause);
      last_start = reading.time.to - length_of_one(reading);
      stood += to_seconds(reading.stood);
      spanned += to_seconds(std::min(reading.stood, reading.time.length()));
    }
    // Profiles that follow each other overlap a little too.
    constexpr double kLeastCopies = 1.25;
    if (stood > kLeastCopies * spanned) copies = stood / spanned;
  }

  TimeRange held(const Reading& reading) const {
    return {reading.time.from, reading.time.to + std::max<Nanos>(0, turn - length_of_one(reading))};
  }

  TimeRange pause_before(size_t stay) const { return {stays[stay - 1].to, stays[stay].from}; }
};

// Tells a replica that was scaled away for hours from one whose profiles did not arrive.
class Roster {
 public:
  // `fleet` is the time in which any of them has data.
  Roster(const std::vector<Replica>& replicas, std::vector<TimeRange> fleet) : fleet_(std::move(fleet)) {
    for (const Replica& replica : replicas) {
      for (size_t stay = 1; stay < replica.stays.size(); ++stay) {
        const TimeRange pause = replica.pause_before(stay);
        if (overlap(fleet_, pause) < kLongPause) continue;
        pause_starts_.push_back(pause.from);
        pause_ends_.push_back(pause.to);
      }
    }
    std::sort(pause_starts_.begin(), pause_starts_.end());
    std::sort(pause_ends_.begin(), pause_ends_.end());
  }

  // When a process ended is known only to a turn, and so is when the next began. If one's first profile follows
  // another's last that closely, they are one replica, with neither a hole nor an overlap between them.
  void find_successors(std::vector<Replica>& replicas) const {
    std::vector<Nanos> starts;
    std::vector<Replica*> ending;
    for (Replica& replica : replicas) {
      if (replica.stays.empty()) continue;
      const TimeRange first = replica.stays.front();
      if (first.from - stretch_at(first.from).from >= replica.turn) starts.push_back(first.from);
      ending.push_back(&replica);
    }
    std::sort(starts.begin(), starts.end());
    std::stable_sort(ending.begin(), ending.end(), [](auto* a, auto* b) { return a->last_start < b->last_start; });
    auto next = starts.begin();
    for (Replica* replica : ending) {
      next = std::upper_bound(next, starts.end(), replica->last_start);
      if (next != starts.end() && *next - replica->last_start < 2 * replica->turn) replica->replaced = *next++;
    }
  }

  double share_of(const Replica& replica) const {
    std::vector<TimeRange> there;
    for (size_t stay = 0; stay < replica.stays.size(); ++stay) {
      const TimeRange time = widened(replica.stays[stay], replica.turn);
      append_range(there, stay > 0 && !was_away(replica, stay) ? unite(there.back(), time) : time, 1);
    }
    there.back().to = replica.replaced.value_or(there.back().to);
    Nanos length = 0;
    for (const TimeRange& time : there) length += overlap(fleet_, time);
    return replica.copies * to_seconds(length) / to_seconds(total_length(fleet_));
  }

 private:
  TimeRange stretch_at(Nanos time) const {
    return *std::partition_point(fleet_.begin(), fleet_.end(), [&](TimeRange known) { return known.to <= time; });
  }

  // Processes are profiled in turns, so where the fleet's data begin or end, most lack up to a turn.
  TimeRange widened(TimeRange stay, Nanos turn) const {
    const TimeRange most = {stretch_at(stay.from).from, stretch_at(stay.to - 1).to};
    return {stay.from - most.from < turn ? most.from : stay.from, most.to - stay.to < turn ? most.to : stay.to};
  }

  // Scaling takes several replicas away together, or one every day, or one for most of the time.
  bool was_away(const Replica& replica, size_t stay) const {
    const TimeRange pause = replica.pause_before(stay);
    const Nanos missed = overlap(fleet_, pause);
    if (missed < kLongPause) return false;
    if (2 * missed >= overlap(fleet_, {replica.stays.front().from, replica.stays.back().to})) return true;
    const auto until_middle = [&](const std::vector<Nanos>& times) {
      return std::upper_bound(times.begin(), times.end(), pause.from + pause.length() / 2) - times.begin();
    };
    if (until_middle(pause_starts_) - until_middle(pause_ends_) > 1) return true;
    const auto recurs = [&](size_t other, Nanos shift) {
      return overlap(replica.pause_before(other), {pause.from + shift, pause.to + shift}) > 0;
    };
    return (stay > 1 && recurs(stay - 1, -kDay)) || (stay + 1 < replica.stays.size() && recurs(stay + 1, kDay));
  }

  std::vector<TimeRange> fleet_;
  std::vector<Nanos> pause_starts_;  // Of all the long pauses in which others have data.
  std::vector<Nanos> pause_ends_;
};

}  // namespace

std::vector<double> replica_shares(const std::vector<std::vector<Reading>>& processes) {
  std::vector<Nanos> turns;
  for (const std::vector<Reading>& readings : processes) {
    for (const Nanos turn : turns_in(readings)) turns.push_back(turn);
  }
  const Nanos usual_turn = turns.empty() ? kUnknownTurn : lower_median(std::move(turns));
  std::vector<Replica> replicas;
  std::vector<TimeRange> times;
  for (const std::vector<Reading>& readings : processes) {
    const Replica& replica = replicas.emplace_back(readings, usual_turn);
    for (const Reading& reading : readings) times.push_back(replica.held(reading));
  }
  std::vector<TimeRange> fleet;
  for (const TimeRange& time : merged_ranges(std::move(times))) append_range(fleet, time, usual_turn / 2 + 1);

  const Roster roster(replicas, std::move(fleet));
  roster.find_successors(replicas);
  std::vector<double> shares;
  shares.reserve(replicas.size());
  for (const Replica& replica : replicas) shares.push_back(replica.stays.empty() ? 0 : roster.share_of(replica));
  return shares;
}

}  // namespace ingle
