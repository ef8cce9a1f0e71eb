#include "compare/leaks/lives.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "analysis/median.h"

namespace ingle::leaks {
namespace {

constexpr size_t kFewestPooledSnapshots = 3;
constexpr double kFloorsPerHour = 3;

// A site's curve in one life, with what the other sites are judged by.
struct Seen {
  Site site = 0;
  Curve curve;
  Record record;
  double coarse_fall = 0;
  bool touches_zero = false;
  double growth = 0;  // The logarithm of its last floor over its first, if it rose steadily.
};

double fill_rate_of(Curve curve, double level) {
  if (curve[0].value > level / 4) return 0;
  const auto half = std::find_if(curve.begin(), curve.end(), [&](const Point& p) { return p.value >= level / 2; });
  return half == curve.end() ? 0 : rate_of(Curve(curve.begin(), half + 1));
}

bool falls_once(Curve curve, double fall) {
  for (size_t i = 1; i < curve.size(); ++i) {
    if (curve[i - 1].value - curve[i].value > 0.7 * fall)
      return std::max(largest_fall(curve.first(i)), largest_fall(curve.subspan(i))) < 0.3 * fall;
  }
  return false;
}

std::optional<Seen> look_at(Site site, Curve curve) {
  const auto present = std::count_if(curve.begin(), curve.end(), [](const Point& point) { return point.value > 0; });
  if (4 * static_cast<size_t>(present) < curve.size() && curve.back().value == 0) return std::nullopt;
  Seen seen{site, curve};
  Record& record = seen.record;
  record.trend = trend_of(curve);
  const std::vector<Point> outline = floors(curve.subspan(record.trend.first), Record::kOutlinePoints);
  record.outline = resampled(outline, Record::kOutlinePoints);
  record.outline_hours = length_of(outline);
  const auto stretches = static_cast<size_t>(length_of(curve) * kFloorsPerHour);
  record.fall = largest_fall(floors(curve, std::max(stretches, Record::kOutlinePoints)));
  record.held = curve.back().value;
  record.sharp_fall = largest_fall(curve);
  record.falls_once = falls_once(curve, record.sharp_fall);
  record.fill_rate = fill_rate_of(curve, record.last());

  const std::vector<Point> coarse = floors(curve, 6);
  seen.coarse_fall = largest_fall(coarse);
  seen.touches_zero = lowest(coarse) <= 0.3 * highest(coarse);
  if (coarse[0].value > 0 && rise_of(coarse) > 2 * seen.coarse_fall)
    seen.growth = std::log(coarse.back().value / coarse[0].value);
  return seen;
}

// The logarithm of the last load in that time over the first.
double growth_of_load(Curve load, double from, double to) {
  std::vector<Point> within;
  std::copy_if(load.begin(), load.end(), std::back_inserter(within),
               [&](const Point& point) { return point.hours >= from && point.hours <= to && point.value > 0; });
  return within.size() < 2 ? 0 : std::log(within.back().value / within.front().value);
}

class LifeReview {
 public:
  LifeReview(const Life& life, const Rules& rules, double load_growth)
      : life_(life), rules_(rules), load_growth_(load_growth) {}

  void add(const SiteTable& table, size_t first, const Holders& holders) {
    std::unordered_map<Site, size_t> functions;
    for (const SiteTable::Row& row : table.functions) {
      if (add_site(row, first)) functions[row.site] = seen_.size() - 1;
    }
    function_count_ = seen_.size();
    for (const SiteTable::Row& row : table.stacks) add_site(row, first);
    for (size_t i = 0; i < seen_.size(); ++i) {
      Trend& trend = seen_[i].record.trend;
      seen_[i].record.follows_load = follows_load(seen_[i], holders.function_of(seen_[i].site));
      if (trend.course != Course::kGrowing) continue;
      const auto function = functions.find(holders.function_of(seen_[i].site));
      const bool is_covered =
          i >= function_count_ && (function == functions.end() || covers(seen_[function->second], trend));
      if (is_covered || !passes(seen_[i])) trend.course = Course::kNone;
    }
  }

  std::vector<Seen> take() && { return std::move(seen_); }

 private:
  bool add_site(const SiteTable::Row& row, size_t first) {
    std::optional<Seen> seen = look_at(row.site, Curve(row.curve).subspan(first, life_.snapshots));
    if (seen) seen_.push_back(std::move(*seen));
    return seen.has_value();
  }

  // A stack says nothing new if its function grows, or if that stays level while old entries give way to the stack's.
  static bool covers(const Seen& function, const Trend& of_stack) {
    const Curve curve = function.curve.subspan(of_stack.first);
    return function.record.trend.course == Course::kGrowing || highest(curve) - lowest(curve) < of_stack.rise() / 2;
  }

  bool follows_load(const Seen& seen, Site function) const {
    if (seen.growth <= 0) return false;
    if (load_growth_ > 0.1 && seen.growth > 0.25 * load_growth_ && seen.growth < 1.6 * load_growth_) return true;
    const auto is_alike = [&](const Seen& other) {
      return other.site != function && other.growth > 0.6 * seen.growth && other.growth < 1.6 * seen.growth;
    };
    // Goroutines have few stacks.
    return std::count_if(seen_.begin(), seen_.begin() + static_cast<ptrdiff_t>(function_count_), is_alike) >=
           (rules_.counts_things ? 1 : 2);
  }

  bool passes(Seen& seen) const {
    constexpr double kDayLong = 20;
    Record& record = seen.record;
    const Trend& trend = record.trend;
    const bool is_brief = rules_.origin == Origin::kUndatedFiles || trend.hours < 0.9 * to_hours(kWarmUp);
    const size_t snapshots = life_.snapshots - trend.first;
    if (snapshots < rules_.fewest_snapshots() || !is_large_enough(trend, life_.whole, rules_, false)) return false;
    if (is_brief && rules_.origin == Origin::kStore && (snapshots < 8 || trend.rise() < 0.1 * life_.whole))
      return false;

    record.rivals = static_cast<double>(std::count_if(seen_.begin(), seen_.end(), [&](const Seen& other) {
      return other.coarse_fall > trend.rise() / 3 && (other.touches_zero || !trend.from_nothing);
    }));
    record.is_proven = trend.from_nothing || (trend.never_falls && (trend.even || is_brief));
    if (record.is_proven) return trend.chance < 0.07;
    if (trend.chance > 1e-3 || (is_brief && rules_.origin == Origin::kStore)) return false;
    if (is_brief) return true;
    record.is_proven = trend.hours > kDayLong;
    return !record.follows_load && (record.is_proven || !trend.bent);
  }

  const Life& life_;
  const Rules& rules_;
  double load_growth_;
  std::vector<Seen> seen_;  // The functions, and then the stacks.
  size_t function_count_ = 0;
};

}  // namespace

bool is_large_enough(const Trend& trend, double whole, const Rules& rules, bool is_pooled) {
  if (rules.counts_things && trend.rise() < (is_pooled ? 0.5 : 3.5)) return false;
  const double share_per_hour = rules.origin == Origin::kUndatedFiles ? 1 : trend.rate / whole;
  if (trend.from_nothing || trend.never_falls)
    return trend.rise() >= (is_pooled ? 0.002 : 0.005) * whole && share_per_hour >= 1e-4;
  return trend.rise() >= std::max(0.01 * whole, 0.03 * trend.end) && share_per_hour >= 1e-3;
}

void Census::add(size_t process, const std::string& version, const SiteTable& table, std::span<const size_t> restarts,
                 Curve load, const Holders& holders) {
  if (table.times.empty()) return;
  time = lives.empty() ? TimeRange{table.times.front(), table.times.back()}
                       : TimeRange{std::min(time.from, table.times.front()), std::max(time.to, table.times.back())};
  for (size_t i = 0; i <= restarts.size(); ++i) {
    const size_t first = i == 0 ? 0 : restarts[i - 1];
    const size_t end = i == restarts.size() ? table.times.size() : restarts[i];
    std::vector<double> totals;
    for (size_t index = first; index < end; ++index) totals.push_back(table.whole[index].value);
    const Life& life = lives.emplace_back(Life{
        process, version, {table.times[first], table.times[end - 1]}, end - first, lower_median(std::move(totals))});
    if (life.snapshots < kFewestPooledSnapshots) continue;

    LifeReview review(life, rules, growth_of_load(load, to_hours(life.time.from), to_hours(life.time.to)));
    review.add(table, first, holders);
    for (Seen& seen : std::move(review).take()) {
      seen.record.life = lives.size() - 1;
      records[seen.site].push_back(std::move(seen.record));
      ++record_count;
    }
  }
}

uint64_t Census::memory_bytes() const {
  return record_count * (2 * sizeof(Record) + Record::kOutlinePoints * sizeof(float)) + lives.size() * 2 * sizeof(Life);
}

}  // namespace ingle::leaks
