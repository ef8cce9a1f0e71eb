#include "compare/leaks/restarts.h"

#include <algorithm>
#include <cmath>

#include "analysis/median.h"

namespace ingle::leaks {
namespace {

constexpr double kLeastShare = 0.004;  // Of the whole, for a climb to count.
constexpr double kLeastCacheShare = 0.03;
constexpr double kLongestCollection = 3.5;  // Hours.
constexpr double kLongestLoneCollection = 2;

// One function, as the sweep over the snapshots has seen it.
struct Witness {
  Curve curve;
  double usual_step = 0;
  size_t since = 0;  // Its last deep fall, or the last restart.

  bool drops_at(size_t index) const { return curve[index - 1].value - curve[index].value > 3 * usual_step; }
  Curve stretch(size_t from, size_t to) const { return curve.subspan(from, to - from); }
};

struct Signs {
  size_t emptied = 0;  // Caches.
  size_t fallen = 0;   // Climbs.
  size_t kept = 0;     // Either, where it did not fall.
  double longest_climb = 0;
  bool climbed_all_life = false;
  double held = 0;  // By the fallen together, before and after.
  double left = 0;
};

Witness witness_of(Curve curve) {
  std::vector<double> steps;
  for (size_t i = 1; i < curve.size(); ++i) steps.push_back(std::abs(rise_of(curve.subspan(i - 1, 2))));
  return {curve, lower_median(std::move(steps))};
}

// Just before its end, without a spike there.
double level_at_end(Curve curve) { return lowest(curve.last(curve.size() > 6 ? 2 : 1)); }

bool is_climb(Curve curve, double least_gain) {
  while (curve.size() > 1 && curve[1].value <= curve[0].value) curve = curve.subspan(1);  // It may have begun late.
  if (curve.size() < 3) return false;
  const std::vector<Point> thirds = floors(curve, 3);
  const double gain = level_at_end(curve) - thirds[0].value;
  return gain > least_gain && thirds[1].value > thirds[0].value + 0.1 * gain &&
         thirds[2].value > thirds[1].value + 0.1 * gain;
}

bool is_emptied_cache(Curve life, double now, double whole) {
  if (life.size() < 3) return false;
  const Curve late = life.last((life.size() + 1) / 2);
  const double level = lowest(late);
  if (level < 0.65 * highest(late)) return false;
  const size_t third = life.size() / 3 + 1;
  const double late_gain = rise_of(life.last(third));
  const bool had_levelled = late_gain <= std::max(0.45 * rise_of(life.first(third)), 0.08 * level);
  return level >= kLeastCacheShare * whole && now < 0.6 * level && had_levelled;
}

// It took several snapshots to build up from little, so it could not be back already.
bool is_kept(Curve life, double now, double whole) {
  if (life.size() < 4) return false;
  const double level = level_at_end(life);
  return level > 2 * kLeastShare * whole && now > 0.85 * level && life[0].value < 0.3 * level &&
         highest(life.first(3)) < 0.7 * level && largest_fall(life) < 0.3 * level;
}

// Until its next fall to where it is now, and whether that is the end of the data.
std::pair<double, bool> climb_after(const Witness& witness, size_t index) {
  size_t end = index + 1;
  const auto is_back = [&] {
    const double low = witness.curve[index].value;
    return witness.drops_at(end) && witness.curve[end].value - low < 0.35 * (witness.curve[end - 1].value - low);
  };
  while (end < witness.curve.size() && !is_back()) ++end;
  return {length_of(witness.stretch(index, end)), end == witness.curve.size()};
}

class RestartFinder {
 public:
  RestartFinder(const SiteTable& table, std::span<const Nanos> doubts, bool has_real_times)
      : table_(table), doubts_(doubts.begin(), doubts.end()), has_real_times_(has_real_times) {
    std::sort(doubts_.begin(), doubts_.end());
    for (const SiteTable::Row& row : table.functions) witnesses_.push_back(witness_of(row.curve));
  }

  std::vector<size_t> find() {
    std::vector<size_t> restarts;
    for (size_t index = 1; index < table_.times.size(); ++index) {
      if (!restarts_at(index)) continue;
      restarts.push_back(born_ = index);
      for (Witness& witness : witnesses_) witness.since = index;
    }
    return restarts;
  }

 private:
  bool restarts_at(size_t index) {
    Signs signs;
    const double whole = table_.whole[index - 1].value;
    for (Witness& witness : witnesses_) {
      if (witness.drops_at(index)) note_drop(witness, index, whole, signs);
    }
    if (signs.emptied + signs.fallen == 0) return false;
    for (const Witness& witness : witnesses_)
      signs.kept += is_kept(witness.stretch(born_, index), witness.curve[index].value, whole) ? 1 : 0;

    // Of many stacks of garbage, one may seem to level off by chance.
    const bool is_collection = signs.fallen >= 2 * signs.emptied && signs.longest_climb < 1;
    if (signs.emptied > 0 && !is_collection)
      return signs.emptied + signs.fallen + (is_doubted(index) ? 1 : 0) > signs.kept;
    if (signs.kept > 0) return false;
    if (is_doubted(index) && (signs.climbed_all_life || signs.longest_climb >= 1)) return true;
    const double freed = (signs.held - signs.left) / whole;
    const bool is_like_garbage = signs.fallen > 1 ? freed > 0.1 : freed > 0.2 && signs.left > 0.25 * signs.held;
    return has_real_times_ && signs.longest_climb >= kLongestCollection && !is_like_garbage;
  }

  void note_drop(Witness& witness, size_t index, double whole, Signs& signs) const {
    const double now = witness.curve[index].value;
    if (witness.curve[index - 1].value - now < kLeastShare * whole) return;
    if (is_emptied_cache(witness.stretch(born_, index), now, whole)) {
      ++signs.emptied;
      return;
    }
    const size_t since = witness.since;
    const Curve climb = witness.stretch(since, index);
    const double low = lowest(climb);
    const double held = level_at_end(climb);
    if (now > low + 0.35 * (held - low)) return;
    witness.since = index;
    if (!is_climb(climb, kLeastShare * whole)) return;

    // The data may begin just before the fall. If there is no other fall, less will do.
    auto [hours, is_last] = since == 0 ? climb_after(witness, index) : std::pair(0.0, false);
    hours = std::max(hours, witness.curve[index].hours - climb[0].hours);
    if (is_last && hours >= kLongestLoneCollection) hours = std::max(hours, kLongestCollection);
    ++signs.fallen;
    signs.longest_climb = std::max(signs.longest_climb, hours);
    signs.climbed_all_life = signs.climbed_all_life || since == born_;
    signs.held += held;
    signs.left += now;
  }

  // Other kinds of profile are taken at slightly other times.
  bool is_doubted(size_t index) const {
    const Nanos step = table_.times[index] - table_.times[index - 1];
    const auto doubt = std::upper_bound(doubts_.begin(), doubts_.end(), table_.times[index - 1] - step / 2);
    return doubt != doubts_.end() && *doubt <= table_.times[index] + step / 2;
  }

  const SiteTable& table_;
  std::vector<Nanos> doubts_;
  bool has_real_times_;
  std::vector<Witness> witnesses_;
  size_t born_ = 0;
};

}  // namespace

std::vector<size_t> find_restarts(const SiteTable& table, std::span<const Nanos> doubts, bool has_real_times) {
  return RestartFinder(table, doubts, has_real_times).find();
}

}  // namespace ingle::leaks
