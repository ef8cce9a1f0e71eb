#include "compare/leaks/verdict.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

#include "analysis/median.h"
#include "compare/leaks/alibi.h"

namespace ingle::leaks {
namespace {

constexpr double kMostChance = 0.02;
constexpr double kMostPooledChance = 1e-3;
constexpr double kMostChanceAmongLives = 0.01;
constexpr size_t kFewestPooledLives = 3;

using Pool = std::vector<bool>;  // By life.

template <class Get>
double median_by(const Records& records, Get get) {
  std::vector<double> values;
  for (const Record* record : records) values.push_back(get(*record));
  return lower_median(std::move(values));
}

template <class Test>
Records those_of(const std::vector<Record>& records, Test test) {
  Records found;
  for (const Record& record : records) {
    if (test(record)) found.push_back(&record);
  }
  return found;
}

// The mean of the outlines of `count` lives, of which those with no record held nothing.
std::vector<Point> mean_outline(const Records& records, size_t count) {
  std::vector<Point> mean(Record::kOutlinePoints);
  for (const Record* record : records) {
    const std::vector<Point> outline = outline_of(*record);
    for (size_t i = 0; i < mean.size(); ++i) {
      mean[i].hours += outline[i].hours / static_cast<double>(records.size());
      mean[i].value += outline[i].value / static_cast<double>(count);
    }
  }
  return mean;
}

// Of so many lives, some would seem to grow by chance. This bounds the chance of as many as did, as steadily.
double chance_among(const Records& growing, size_t lives) {
  std::vector<double> chances;
  for (const Record* record : growing) chances.push_back(std::max(record->trend.chance, 1e-300));
  std::sort(chances.begin(), chances.end());
  double least = 0;
  double log_ways = 0;
  for (size_t i = 0; i < chances.size(); ++i) {
    log_ways += std::log(static_cast<double>(lives - i) / static_cast<double>(i + 1));
    least = std::min(least, log_ways + static_cast<double>(i + 1) * std::log(chances[i]));
  }
  return std::exp(least);
}

// The lives of each version, and the latest ones, for a leak that came in with no label to show for it.
std::set<Pool> pools_of(const Census& census) {
  constexpr Nanos kLately = 3 * kHour;
  const size_t count = census.lives.size();
  std::map<std::string, Pool> by_version;
  Pool latest(count);
  for (size_t i = 0; i < count; ++i) {
    const Life& life = census.lives[i];
    const bool may_be_warming = life.time.length() < kWarmUp && life.time.to + life.time.length() > census.time.to;
    if (life.snapshots < 3 || (may_be_warming && census.rules.origin == Origin::kStore)) continue;
    by_version.try_emplace(life.version, count).first->second[i] = true;
    latest[i] = life.time.to + kLately > census.time.to;
  }
  std::set<Pool> pools = {latest};
  for (const auto& entry : by_version) pools.insert(entry.second);
  return pools;
}

class SiteJudge {
 public:
  SiteJudge(const Census& census, Site site) : census_(census), site_(site), all_(census.records.at(site)) {}

  // From the lives in which it can be seen to grow.
  std::optional<Verdict> by_single_lives() const {
    Records growing = those_of(all_, std::mem_fn(&Record::grows));
    if (growing.empty()) return std::nullopt;
    const Alibi alibi(census_, site_, usual_growth(growing), growing, those_of(all_, std::not_fn(&Record::grows)));
    std::erase_if(growing, [&](const Record* record) { return alibi.explains(record->trend); });
    if (growing.empty()) return std::nullopt;

    const size_t lives = std::count_if(census_.lives.begin(), census_.lives.end(),
                                       [](const Life& life) { return life.snapshots >= kFewestPoints; });
    const double rivals = median_by(growing, [](const Record& record) { return record.rivals; });
    if (chance_among(growing, lives) * (1 + rivals) > kMostChance) return std::nullopt;
    // A cache of a few samples levels off more plainly in the mean.
    const std::vector<Point> mean = mean_outline(growing, growing.size());
    const bool doubles = std::any_of(growing.begin(), growing.end(), [](const Record* r) { return r->trend.doubles; });
    if (growing.size() >= kFewestPooledLives && !doubles && trend_of(mean).course == Course::kLevelling)
      return std::nullopt;

    Verdict verdict = verdict_on(growing);

    const bool is_proven = std::any_of(growing.begin(), growing.end(), [](const Record* r) { return r->is_proven; });
    if (!is_proven && is_born_high(census_, *verdict.records[0], all_)) return std::nullopt;
    const size_t easing =
        std::count_if(growing.begin(), growing.end(), [](const Record* r) { return r->trend.easing; });
    verdict.is_proven = is_proven && 2 * easing <= growing.size();
    return with_likely_lives(verdict);
  }

  // From lives that are each too short or too noisy.
  std::optional<Verdict> by_pool(const Pool& pool) const {
    const size_t lives = std::count(pool.begin(), pool.end(), true);
    const Records members = those_of(all_, [&](const Record& record) { return pool[record.life]; });
    if (members.size() < kFewestPooledLives) return std::nullopt;
    Trend trend = trend_of(mean_outline(members, lives));
    if (trend.course != Course::kGrowing || trend.first > 0 || trend.chance > kMostPooledChance) return std::nullopt;

    std::vector<double> rates(lives);
    for (size_t i = 0; i < members.size(); ++i) rates[i] = members[i]->gain() / members[i]->outline_hours;
    Verdict verdict = verdict_on(members);
    trend.never_falls = false;  // A mean seldom does.
    if (chance_of_mean(rates) > kMostChanceAmongLives || !is_large_enough(trend, verdict.whole, census_.rules, true))
      return std::nullopt;
    if (trend.from_nothing ? may_be_garbage(trend, members) : may_be_traffic(trend, members)) return std::nullopt;
    if (Alibi(census_, site_, trend, members, elders(pool, members)).explains(trend)) return std::nullopt;

    std::erase_if(verdict.records, [](const Record* record) { return record->gain() <= 0; });
    verdict.rate = trend.rate;
    verdict.is_proven = trend.from_nothing && !trend.easing;
    return verdict;
  }

 private:
  const Life& life_of(const Record& record) const { return census_.lives[record.life]; }

  static Trend usual_growth(const Records& growing) {
    Trend usual;
    usual.rate = median_by(growing, [](const Record& record) { return record.trend.rate; });
    usual.hours = median_by(growing, [](const Record& record) { return record.trend.hours; });
    usual.end = median_by(growing, [](const Record& record) { return record.trend.rise(); });
    return usual;
  }

  // A collection that is taken for a restart makes a life that starts low and ends high.
  static bool may_be_garbage(const Trend& trend, const Records& members) {
    const auto falls = [&](const Record* record) { return record->sharp_fall > trend.rise(); };
    return 4 * static_cast<size_t>(std::count_if(members.begin(), members.end(), falls)) > members.size();
  }

  bool may_be_traffic(const Trend& trend, const Records& members) const {
    const size_t following = std::count_if(members.begin(), members.end(), [](auto* r) { return r->follows_load; });
    const double snapshots =
        median_by(members, [&](const Record& r) { return static_cast<double>(life_of(r).snapshots); });
    return trend.bent || 3 * following > members.size() || snapshots < Record::kOutlinePoints;
  }

  // The lives outside a pool, and those in it that are much older than the rest.
  Records elders(const Pool& pool, const Records& members) const {
    const double hours = median_by(members, [](const Record& record) { return record.outline_hours; });
    const double start = median_by(members, [](const Record& record) { return record.first(); });
    const double end = median_by(members, [](const Record& record) { return record.last(); });
    return those_of(all_, [&](const Record& record) {
      const bool is_older = record.outline_hours > 3 * hours || record.first() > std::max(end, 2 * start);
      return !record.grows() && (!pool[record.life] || is_older);
    });
  }

  Verdict verdict_on(Records records) const {
    std::stable_sort(records.begin(), records.end(), [](const Record* a, const Record* b) {
      return std::pair(a->grows(), a->gain()) > std::pair(b->grows(), b->gain());
    });
    Verdict verdict{site_, records};
    double hours = 0;
    for (const Record* record : records) {
      verdict.rate += record->gain();
      verdict.whole += life_of(*record).whole * record->outline_hours;
      hours += record->outline_hours;
    }
    verdict.rate /= hours;
    verdict.whole /= hours;
    return verdict;
  }

  // Once a leak is known, a life of the same version need only keep pace with it.
  Verdict with_likely_lives(const Verdict& known) const {
    std::set<std::string_view> versions;
    for (const Record* record : known.records) versions.insert(life_of(*record).version);
    const std::set<const Record*> counted(known.records.begin(), known.records.end());
    Verdict verdict = verdict_on(those_of(all_, [&](const Record& record) {
      if (counted.contains(&record)) return true;
      const double pace = record.gain() / (known.rate * record.outline_hours);
      const bool keeps_pace = pace > 0.4 && pace < 2.5 && largest_fall(outline_of(record)) < record.gain() / 2;
      return keeps_pace && versions.contains(life_of(record).version);
    }));
    verdict.is_proven = known.is_proven;
    return verdict;
  }

  const Census& census_;
  Site site_;
  const std::vector<Record>& all_;
};

}  // namespace

std::vector<Verdict> judge_sites(const Census& census, const Holders& holders) {
  const std::set<Pool> pools = pools_of(census);
  std::map<Site, Verdict> by_function;
  for (const auto& entry : census.records) {
    const Site site = entry.first;
    const SiteJudge judge(census, site);
    std::optional<Verdict> verdict = judge.by_single_lives();
    for (auto pool = pools.begin(); !verdict && holders.is_function(site) && pool != pools.end(); ++pool)
      verdict = judge.by_pool(*pool);
    if (!verdict) continue;
    const auto weight = [](const Verdict& one) { return std::pair(one.is_proven, one.records.size()); };
    Verdict& best = by_function[holders.function_of(site)];
    if (best.records.empty() || weight(*verdict) > weight(best)) best = std::move(*verdict);
  }
  std::vector<Verdict> verdicts;
  verdicts.reserve(by_function.size());
  for (auto& entry : by_function) verdicts.push_back(std::move(entry.second));
  return verdicts;
}

std::vector<const Life*> lives_without(const Verdict& verdict, const Census& census, const Holders& holders) {
  constexpr double kLongEnough = 6;  // Hours.
  std::vector<double> late_rates(census.lives.size());
  // Another build has other lines, and so other stacks.
  for (const Record& record : census.records.at(holders.function_of(verdict.site))) {
    const std::vector<Point> outline = outline_of(record);
    late_rates[record.life] = record.grows() ? INFINITY : rate_of(Curve(outline).subspan(outline.size() / 4));
  }
  double shortest = kLongEnough;
  for (const Record* record : verdict.records) {
    late_rates[record->life] = INFINITY;
    if (record->grows()) shortest = std::min(shortest, record->trend.hours);
  }
  std::vector<const Life*> lives;
  for (size_t i = 0; i < late_rates.size(); ++i) {
    const Life& life = census.lives[i];
    const bool would_show = life.hours() >= 0.8 * shortest || verdict.rate * life.hours() >= 0.03 * life.whole;
    if (would_show && life.snapshots >= kFewestPoints && late_rates[i] < 0.25 * verdict.rate) lives.push_back(&life);
  }
  return lives;
}

}  // namespace ingle::leaks
