#include "compare/changes/witnesses.h"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>
#include <utility>

#include "analysis/time_ranges.h"

namespace ingle::changes {
namespace {

// Each side is read for as long as it takes to see the step by so many deviations.
constexpr double kWantedDeviations = 8;
// With so few in an hour, a gap may leave the odd process alone for a while, so all of each side is read.
constexpr size_t kMostProcessesOfSmallFleet = 5;

// What is added up for one suspect.
struct Question {
  TimeRange hours;
  std::vector<std::array<float, 2>> weights;  // By node: in the part, and in the reference.
};

TimeRange hours_around(const Suspect& suspect, const std::vector<Nanos>& hours, const ServiceFacts& facts) {
  const Shift& shift = suspect.shift;
  const double needed = 2 * suspect.noise * std::pow(kWantedDeviations / shift.jump.value, 2);
  const bool is_small = facts.presences.size() <= kMostProcessesOfSmallFleet * hours.size();
  const auto length = static_cast<size_t>(std::clamp<double>(needed, is_small ? 1000 : kFewestHoursOfLevel, 1000));
  const size_t from = std::max(suspect.extent.from, shift.first - std::min(shift.first, length));
  return {hours[from], hours[std::min(suspect.extent.to, shift.last + 1 + length) - 1] + kHour};
}

// Other steps at the same time are left out of the reference, and those that were found before, out of the part.
Question question_of(const std::vector<Suspect>& suspects, size_t index, const StackSeries& series,
                     const ServiceFacts& facts) {
  const Suspect& suspect = suspects[index];
  Question question{hours_around(suspect, series.hours(), facts),
                    std::vector<std::array<float, 2>>(series.nodes().size())};
  for (const Reference::Stratum& stratum : suspect.reference.strata) {
    for (uint32_t node = stratum.node; node < series.nodes()[stratum.node].end; ++node)
      question.weights[node][1] += static_cast<float>(stratum.weight);
  }
  for (const uint32_t node : suspect.account.nodes) question.weights[node] = {1, 0};
  for (size_t side = 0; side < 2; ++side) {
    auto narrower = question.weights;
    for (size_t other = 0; other < (side == 0 ? index : suspects.size()); ++other) {
      if (other == index || !question.hours.holds(series.hours()[suspects[other].shift.first])) continue;
      for (const uint32_t node : suspects[other].account.nodes) narrower[node][side] = 0;
    }
    double all = 0;
    double left = 0;
    for (size_t node = 0; node < narrower.size(); ++node) {
      all += question.weights[node][side] * series.nodes()[node].self;
      left += narrower[node][side] * series.nodes()[node].self;
    }
    if (left > all / 4) question.weights = std::move(narrower);
  }
  return question;
}

double ratio_in_series(const Question& question, Reference::Kind kind, const StackSeries& series, size_t hour) {
  double part = 0;
  double reference = 0;
  for (size_t node = 0; node < question.weights.size(); ++node) {
    part += question.weights[node][0] * series.recorded(node, hour);
    reference += question.weights[node][1] * series.recorded(node, hour);
  }
  if (kind == Reference::kSeconds) reference = series.seconds()[hour];
  if (kind == Reference::kRequests) reference = series.requests()[hour];
  return reference > 0 ? part / reference : 0;
}

class Hearing {
 public:
  Hearing(const std::vector<Suspect>& suspects, const ServiceFacts& facts, const StackPath& path)
      : suspects_(suspects), path_(path), sums_(path.series.nodes().size()), answers_(suspects.size()) {
    for (size_t index = 0; index < suspects.size(); ++index)
      times_.push_back(questions_.emplace_back(question_of(suspects, index, path.series, facts)).hours);
    times_ = merged_ranges(std::move(times_));
    for (const Presence& presence : facts.presences)
      presences_.try_emplace({presence.hour(), presence.process, presence.build}, &presence);
  }

  const std::vector<TimeRange>& times() const { return times_; }

  void add(const StackBatch& batch) {
    const std::vector<Nanos>& hours = path_.series.hours();
    const auto hour = std::lower_bound(hours.begin(), hours.end(), batch.hour);
    // An upload that came after the first pass may have none.
    const auto presence = presences_.find({batch.hour, batch.process, batch.build});
    if (presence == presences_.end() || hour == hours.end() || *hour != batch.hour) return;
    const double whole = gather(batch);
    for (size_t index = 0; index < questions_.size(); ++index) {
      if (!questions_[index].hours.holds(batch.hour)) continue;
      const auto [entry, is_new] = answers_[index].try_emplace(presence->second);
      Testimony& testimony = entry->second;
      if (is_new) testimony = {static_cast<size_t>(hour - hours.begin()), presence->second};
      count_ += is_new ? 1 : 0;
      testimony.whole += whole;
      for (const uint32_t node : touched_) {
        testimony.part += questions_[index].weights[node][0] * sums_[node];
        testimony.reference += questions_[index].weights[node][1] * sums_[node];
      }
    }
    for (const uint32_t node : touched_) sums_[node] = 0;
    touched_.clear();
  }

  uint64_t memory_bytes() const {
    constexpr uint64_t kBytesPerEntry = 128;
    return (count_ + presences_.size()) * kBytesPerEntry + questions_.size() * sums_.size() * 2 * sizeof(float) +
           images_.size() * path_.folder.tree().size() * sizeof(uint32_t);
  }

  std::vector<std::vector<Testimony>> finish() && {
    std::vector<std::vector<Testimony>> all(answers_.size());
    for (size_t index = 0; index < all.size(); ++index) {
      const Reference::Kind kind = suspects_[index].reference.kind;
      std::map<size_t, double> ratios;  // By hour.
      for (auto& [presence, testimony] : answers_[index]) {
        if (kind == Reference::kSeconds) testimony.reference = presence->seconds;
        if (kind == Reference::kRequests) testimony.reference = presence->requests;
        const auto [ratio, is_new] = ratios.try_emplace(testimony.hour);
        if (is_new) ratio->second = ratio_in_series(questions_[index], kind, path_.series, testimony.hour);
        testimony.expected = testimony.reference * ratio->second;
        if (testimony.reference >= 0) all[index].push_back(testimony);
      }
    }
    return all;
  }

 private:
  // From the folder's nodes to those of the series, by way of each respelling.
  const std::vector<uint32_t>& images_for(const StackBatch& batch) {
    std::vector<bool> spelling;
    spelling.reserve(path_.respellings.size());
    for (const Respelling& respelling : path_.respellings)
      spelling.push_back(respelling.is_old(batch.hour, batch.build));
    const auto [entry, is_new] = images_.try_emplace(spelling, path_.series.images());
    for (size_t i = spelling.size(); is_new && i-- > 0;) {
      std::vector<uint32_t> earlier = path_.respellings[i].images(batch.hour, batch.build);
      for (uint32_t& node : earlier) node = entry->second[node];
      entry->second = std::move(earlier);
    }
    return entry->second;
  }

  double gather(const StackBatch& batch) {
    const std::vector<uint32_t>& images = images_for(batch);
    const double scale = 1 / path_.sample_value;
    double whole = 0;
    path_.folder.fold(batch, [&](uint32_t folded, double value) {
      const uint32_t node = folded < images.size() ? images[folded] : 0;
      if (sums_[node] == 0) touched_.push_back(node);
      sums_[node] += value * scale;
      whole += value * scale;
    });
    return whole;
  }

  const std::vector<Suspect>& suspects_;
  const StackPath& path_;
  std::vector<Question> questions_;
  std::vector<TimeRange> times_;
  std::map<std::tuple<Nanos, uint32_t, uint32_t>, const Presence*> presences_;
  std::map<std::vector<bool>, std::vector<uint32_t>> images_;
  std::vector<double> sums_;  // By node, for the batch in hand.
  std::vector<uint32_t> touched_;
  std::vector<std::map<const Presence*, Testimony>> answers_;  // By suspect.
  uint64_t count_ = 0;
};

}  // namespace

Result<std::vector<std::vector<Testimony>>> hear_processes(const std::vector<Suspect>& suspects,
                                                           const ServiceFacts& facts, const StackPath& path,
                                                           StackSource& source) {
  Hearing hearing(suspects, facts, path);
  for (const TimeRange hours : hearing.times()) {
    INGLE_TRY(source.read(hours, true, [&](const StackBatch& batch) {
      hearing.add(batch);
      return source.allow(hearing.memory_bytes());
    }));
  }
  return std::move(hearing).finish();
}

}  // namespace ingle::changes
