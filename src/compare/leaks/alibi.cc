#include "compare/leaks/alibi.h"

#include <algorithm>
#include <functional>

namespace ingle::leaks {
namespace {

constexpr double kUnevenness = 1.3;  // How much larger a cache may be in one process than in any other.

bool has_levelled(const Record& record, const Life& life, const Trend& usual) {
  if (record.trend.course == Course::kLevelling) return true;
  const std::vector<Point> outline = outline_of(record);
  const Curve late = Curve(outline).subspan(outline.size() / 2 - 1);
  const double most_rise = rise_of(late) + 3 * roughness(outline);
  return life.hours() >= usual.hours / 2 && most_rise < 0.3 * usual.rate * length_of(late);
}

double hours_of(const Census& census, const Records& records) {
  double hours = 0;
  for (const Record* record : records) hours += census.lives[record->life].hours();
  return hours;
}

Nanos first_seen(const Census& census, const std::vector<Record>& records) {
  Nanos first = kMaxTime;
  for (const Record& record : records) first = std::min(first, census.lives[record.life].time.from);
  return first;
}

}  // namespace

std::vector<Point> outline_of(const Record& record) {
  std::vector<Point> points;
  const double step = record.outline_hours / static_cast<double>(record.outline.size() - 1);
  for (const float value : record.outline) points.push_back({step * static_cast<double>(points.size()), value});
  return points;
}

Alibi::Alibi(const Census& census, Site site, const Trend& usual, const Records& suspects, const Records& others) {
  find_ceiling(census, usual, suspects, others);
  if (ceiling_ == 0) find_old_name(census, site, usual);
  find_swing(census, usual, suspects, others);
}

bool Alibi::explains(const Trend& growth) const {
  if (growth.rise() < 2 * swing_) return true;
  if (growth.start <= 0.8 * ceiling_) return growth.end <= kUnevenness * ceiling_;
  return was_seen_to_fill_ && growth.end <= ceiling_;
}

// A leak pauses by chance now and then, so a level counts if a third of the lives that come near it stay there.
void Alibi::find_ceiling(const Census& census, const Trend& usual, const Records& suspects, const Records& others) {
  std::vector<std::pair<double, bool>> ends;  // Each with whether it had levelled.
  for (const Record* record : suspects) ends.emplace_back(record->last(), false);
  for (const Record* record : others) {
    const bool levelled = has_levelled(*record, census.lives[record->life], usual);
    if (levelled || record->last() > record->first()) ends.emplace_back(record->last(), levelled);
    was_seen_to_fill_ = was_seen_to_fill_ || record->trend.course == Course::kLevelling;
  }
  std::sort(ends.begin(), ends.end(), std::greater());
  size_t near = 0;
  size_t levelled = 0;
  for (const auto& [level, is_level] : ends) {
    for (; near < ends.size() && ends[near].first >= 0.7 * level; ++near) levelled += ends[near].second ? 1 : 0;
    if (is_level && 3 * levelled >= near) {
      ceiling_ = level;
      return;
    }
  }
}

// A cache that is in no life of this site, and filled about as fast before, is taken for the same one.
void Alibi::find_old_name(const Census& census, Site site, const Trend& usual) {
  const std::vector<Record>& own = census.records.at(site);
  const Nanos appeared = first_seen(census, own);
  std::vector<bool> has_site(census.lives.size());
  for (const Record& record : own) has_site[record.life] = true;
  for (const auto& [other, records] : census.records) {
    const auto is_beside = [&](const Record& record) { return has_site[record.life]; };
    if (std::any_of(records.begin(), records.end(), is_beside) || first_seen(census, records) >= appeared) continue;
    for (const Record& record : records) {
      const bool is_as_fast = usual.rate > record.fill_rate / 2 && usual.rate < 2 * record.fill_rate;
      const bool has_stopped = record.outline[Record::kOutlinePoints / 2] > 0.8 * record.last();
      if (is_as_fast && has_stopped) ceiling_ = std::max(ceiling_, record.last());
    }
  }
}

// A restart that was missed is a fall too, so a few lives are not enough.
void Alibi::find_swing(const Census& census, const Trend& usual, const Records& suspects, const Records& others) {
  constexpr double kShortClimb = 2;  // Hours. Floors hide the end of a sawtooth that is no longer.
  Records swinging;
  double largest = 0;
  for (const Record* record : others) {
    const double fall = usual.hours < kShortClimb ? record->sharp_fall : record->fall;
    if (fall < 0.6 * usual.rise()) continue;
    swinging.push_back(record);
    largest = std::max(largest, fall);
  }
  const bool may_be_restarts = swinging.size() <= suspects.size() &&
                               std::all_of(swinging.begin(), swinging.end(), std::mem_fn(&Record::falls_once));
  if (!may_be_restarts && hours_of(census, swinging) >= hours_of(census, suspects) / 3) swing_ = largest;
}

bool is_born_high(const Census& census, const Record& growing, const std::vector<Record>& all) {
  const Trend& trend = growing.trend;
  const double began = to_hours(census.lives[growing.life].time.to) - trend.hours;
  int votes = 0;
  for (const Record& other : all) {
    const double later = to_hours(census.lives[other.life].time.from) - began;
    const double gained = trend.rate * std::min(later, trend.hours);
    if (later < trend.hours / 3 || later > 1.25 * trend.hours || gained < 0.15 * trend.start) continue;
    votes += other.first() > trend.start + 0.6 * gained ? 1 : -1;
  }
  return votes > 0;
}

}  // namespace ingle::leaks
