#include "compare/changes/shifts.h"

#include <algorithm>
#include <array>
#include <limits>

#include "analysis/median.h"

namespace ingle::changes {
namespace {

// There are few roll-outs to try, and many ramps.
constexpr double kDiscountOfRollout = 7;
constexpr double kSurchargeOfRamp = 5;
constexpr std::array<size_t, 4> kLengthsOfRamps = {2, 4, 7, 12};
// Without drift and rhythm any step stands out more than with them. A ratio in which none gains this much has none.
constexpr double kLeastPlainGain = 10;
constexpr size_t kMostTerms = 24;
constexpr size_t kMostOtherSteps = 4;
constexpr double kPriceOfOtherStep = 12;
// A shift shows from this much of its size on, and is nearly whole from that much.
constexpr double kShows = 0.15;
constexpr double kNearlyWhole = 0.9;

// A step, a ramp or the curve of a roll-out.
struct Move {
  Term term;
  std::optional<size_t> rollout;
  double price = 0;
  double cost = std::numeric_limits<double>::infinity();  // Of the explanation with it, and with its price.
  Estimate jump;
  double merit = 0;
};

std::vector<Term> terms_of(const std::vector<Move>& moves, size_t left_out = SIZE_MAX) {
  std::vector<Term> terms;
  for (size_t i = 0; i < moves.size(); ++i) {
    if (i != left_out) terms.push_back(moves[i].term);
  }
  return terms;
}

// Chooses moves one after another, and then tries each anew beside all the others.
class MoveChooser {
 public:
  MoveChooser(const Ratio& ratio, const ShiftOptions& options) : ratio_(ratio), price_(options.price) {
    for (size_t i = 0; i < options.rollouts.size(); ++i) {
      const Hourly& progress = options.rollouts[i].progress;
      const auto before = static_cast<size_t>(std::count_if(ratio.indexes.begin(), ratio.indexes.end(),
                                                            [&](size_t hour) { return progress[hour] <= 0.5; }));
      if (std::min(before, ratio.size() - before) >= kFewestHoursOfLevel)
        rollouts_.push_back({Term::of_curve(ratio, progress), i, price_ - kDiscountOfRollout});
    }
  }

  std::vector<Move> choose(const Explanation& base) const {
    std::vector<Move> moves;
    // A step and its revert are worth more together than each alone, so the first round asks for less.
    for (Explanation so_far = base; moves.size() < kMostTerms;) {
      Move move = best_move(so_far);
      if (so_far.cost() - move.cost < -move.price / 2) break;
      so_far = so_far.with({&move.term, 1});
      moves.push_back(std::move(move));
    }
    for (size_t i = 0; moves.size() > 1 && i < moves.size(); ++i) moves[i] = best_move(base.with(terms_of(moves, i)));
    while (!moves.empty()) {
      weigh(base, moves);
      const auto weakest =
          std::min_element(moves.begin(), moves.end(), [](const Move& a, const Move& b) { return a.merit < b.merit; });
      if (weakest->merit > 0) break;
      moves.erase(weakest);
      if (moves.size() == 1) moves[0] = best_move(base);
    }
    return moves;
  }

  // The greatest gain of a step in that lane, and its increment.
  std::pair<size_t, double> best_step(const LevelModel& model, size_t lane) const {
    std::pair<size_t, double> best = {kFewestHoursOfLevel - 1, 0};
    for (size_t i = kFewestHoursOfLevel - 1; i + kFewestHoursOfLevel < ratio_.size(); ++i) {
      if (const double gain = model.probe_step(lane, i).gain(); gain > best.second) best = {i, gain};
    }
    return best;
  }

 private:
  static void weigh(const Explanation& base, std::vector<Move>& moves) {
    const double cost = base.with(terms_of(moves)).cost();
    for (size_t i = 0; i < moves.size(); ++i) {
      const Explanation others = base.with(terms_of(moves, i));
      moves[i].merit = others.cost() - cost - moves[i].price;
      moves[i].jump = others.estimate(moves[i].term);
    }
  }

  // The best in each lane.
  std::array<Term, kLanes> best_ramps(const LevelModel& model) const {
    std::array<Term, kLanes> best;
    Lanes most = {};
    for (const size_t length : kLengthsOfRamps) {
      const std::vector<double> increments(length, 1 / static_cast<double>(length));
      for (size_t first = kFewestHoursOfLevel - 1; first + length + kFewestHoursOfLevel <= ratio_.size();
           first += 1 + length / 4) {
        const Probes probes = model.probe(first, increments);
        for (size_t lane = 0; lane < kLanes; ++lane) {
          if (probes[lane].score * probes[lane].score <= most[lane] * probes[lane].information) continue;
          if (probes[lane].information > 0) best[lane] = {first, increments};
          most[lane] = std::max(most[lane], probes[lane].gain());
        }
      }
    }
    return best;
  }

  // Ramps are slow to try, and where one fits, a step fits in part.
  Move best_move(const Explanation& explanation) const {
    Move best;
    const auto offer = [&](const Move& move) {
      const double cost = explanation.cost(&move.term) + move.price;
      if (cost < best.cost) (best = move).cost = cost;
    };
    for (size_t lane = 0; lane < kLanes; ++lane) offer({{best_step(explanation.model(), lane).first, {1}}, {}, price_});
    for (const Move& rollout : rollouts_) offer(rollout);
    if (explanation.best_lane() == 0 && explanation.cost() - best.cost < -price_ / 2) return best;
    for (Term& ramp : best_ramps(explanation.model())) offer({std::move(ramp), {}, price_ + kSurchargeOfRamp});
    return best;
  }

  const Ratio& ratio_;
  double price_;
  std::vector<Move> rollouts_;
};

void note_extent(Shift& shift) {
  const Hourly& progress = shift.progress;
  shift.first = std::find_if(progress.begin(), progress.end(), [](double part) { return std::abs(part) >= kShows; }) -
                progress.begin();
  shift.last = progress.size() - 1;
  while (shift.last > 0 && std::abs(progress[shift.last - 1] - progress.back()) <= 1 - kNearlyWhole) --shift.last;
  shift.first = std::min(shift.first, shift.last);
}

Shift shift_of(const Move& move, const Ratio& ratio, const ShiftOptions& options) {
  Shift shift{
      .progress = Hourly(options.hours.size()), .jump = move.jump, .merit = move.merit, .rollout = move.rollout};
  if (move.rollout) shift.progress = options.rollouts[*move.rollout].progress;
  for (size_t i = 0; !move.rollout && i < move.term.increments.size(); ++i) {
    for (size_t hour = ratio.indexes[move.term.first + i + 1]; hour < shift.progress.size(); ++hour)
      shift.progress[hour] += move.term.increments[i];
  }
  note_extent(shift);
  return shift;
}

// Their net effect. It belongs to a roll-out that made half of it.
Shift joined(std::span<const Shift> parts) {
  if (parts.size() == 1) return parts[0];
  Shift all{.progress = Hourly(parts[0].progress.size()), .jump = {0, 0}};
  double largest = 0;
  for (const Shift& part : parts) {
    all.jump = {all.jump.value + part.jump.value, std::hypot(all.jump.error, part.jump.error)};
    all.merit += part.merit;
    largest = std::max(largest, std::abs(part.jump.value));
  }
  all.is_burst = all.jump.deviations() < 3 || std::abs(all.jump.value) < kShows * largest;
  for (const Shift& part : parts) {
    const double weight = part.jump.value / (all.is_burst ? largest : all.jump.value);
    for (size_t hour = 0; hour < all.progress.size(); ++hour) all.progress[hour] += weight * part.progress[hour];
    if (part.rollout && weight >= 0.5) all.rollout = part.rollout;
  }
  note_extent(all);
  return all;
}

// Such as the stairs of a roll-out that no label tells of, or a warm-up and its end.
std::vector<Shift> join_neighbours(std::vector<Shift> shifts, const ShiftOptions& options) {
  std::sort(shifts.begin(), shifts.end(), [](const Shift& a, const Shift& b) { return a.first < b.first; });
  std::vector<Shift> out;
  for (size_t from = 0, to = 1; from < shifts.size(); from = to++) {
    size_t last = shifts[from].last;
    for (bool has_rollout = shifts[from].rollout.has_value(); to < shifts.size(); ++to) {
      const Shift& next = shifts[to];
      const bool turns = next.jump.value * shifts[from].jump.value < 0;
      const Nanos pause = options.hours[next.first] - options.hours[last];
      if ((has_rollout && next.rollout) || pause > (turns ? options.settling * 2 / 3 : options.settling)) break;
      has_rollout |= next.rollout.has_value();
      last = std::max(last, next.last);
    }
    out.push_back(joined(std::span(shifts).subspan(from, to - from)));
  }
  return out;
}

// A large step does not follow a roll-out's curve in logarithms, but it does fall within the roll-out.
void tie_to_rollouts(Shift& shift, const ShiftOptions& options) {
  for (size_t i = 0; i < options.rollouts.size() && !shift.rollout; ++i) {
    const Rollout& rollout = options.rollouts[i];
    if (rollout.progress[shift.last] > 0 && rollout.progress[std::max<size_t>(shift.first, 1) - 1] < kNearlyWhole &&
        options.hours[shift.last] + kHour > rollout.took_off)
      shift.rollout = i;
  }
}

double swing_of(const Ratio& ratio, const std::vector<Shift>& shifts) {
  std::array<std::vector<double>, 12> by_time_of_day;
  for (size_t i = 0; i < ratio.size(); ++i) {
    double value = ratio.values[i];
    for (const Shift& shift : shifts) value -= shift.jump.value * shift.progress[ratio.indexes[i]];
    by_time_of_day[ratio.times[i] % kDay / (2 * kHour)].push_back(value);
  }
  std::vector<double> levels;
  for (const std::vector<double>& values : by_time_of_day) {
    if (!values.empty()) levels.push_back(median(values));
  }
  // Noise alone sets a dozen medians about three of their errors apart.
  const double error =
      std::sqrt(1.57 * median(ratio.noise) * static_cast<double>(levels.size()) / static_cast<double>(ratio.size()));
  const auto [low, high] = std::minmax_element(levels.begin(), levels.end());
  return std::max(0.0, *high - *low - 3 * error);
}

// A ratio may have steps of its own, as at a weekend, which would bend the measure of a term near them.
std::optional<Term> other_step(const Explanation& explanation, const Term& term, size_t points) {
  constexpr size_t kLeastDistance = 3;
  const size_t lane = explanation.best_lane();
  Term best{0, {1}};
  double most = 0;
  for (size_t i = 0; i + 1 < points; ++i) {
    if (i + kLeastDistance > term.first && i + 1 < term.first + term.increments.size() + kLeastDistance) continue;
    const double gain = explanation.model().probe_step(lane, i).gain();
    if (gain > most) best.first = i;
    most = std::max(most, gain);
  }
  return most > 0 && explanation.cost() - explanation.cost(&best) > kPriceOfOtherStep ? std::optional(best)
                                                                                      : std::nullopt;
}

}  // namespace

std::vector<std::optional<double>> values_by_hour(const Ratio& ratio) {
  std::vector<std::optional<double>> values(ratio.part.size());
  for (size_t i = 0; i < ratio.size(); ++i) values[ratio.indexes[i]] = ratio.values[i];
  return values;
}

Shifts find_shifts(const Ratio& ratio, const ShiftOptions& options) {
  if (ratio.size() < 2 * kFewestHoursOfLevel) return {};
  const MoveChooser chooser(ratio, options);
  const Explanation plain(ratio);
  if (chooser.best_step(plain.model(), 0).second < kLeastPlainGain) return {};
  Explanation base = plain.with_best_rhythm();
  std::vector<Move> moves = chooser.choose(base);
  if (moves.empty()) return {};
  // Steps that were not yet known may have hidden a rhythm, or passed for a smooth one.
  if (base.rhythm() != Rhythm::kHours) {
    if (const Rhythm better = plain.with(terms_of(moves)).with_best_rhythm().rhythm(); better != base.rhythm())
      moves = chooser.choose(base = plain.with(better));
  }

  Shifts shifts{.further = std::vector<Estimate>(options.hours.size()), .noise = median(ratio.noise)};
  for (const Move& move : moves) shifts.list.push_back(shift_of(move, ratio, options));
  if (base.rhythm() != Rhythm::kNone) shifts.swing = swing_of(ratio, shifts.list);
  shifts.list = join_neighbours(std::move(shifts.list), options);
  for (Shift& shift : shifts.list) tie_to_rollouts(shift, options);
  shifts.values = values_by_hour(ratio);
  const Explanation whole = base.with(terms_of(moves));
  const size_t lane = whole.best_lane();
  for (size_t i = 0; i + 1 < ratio.size(); ++i)
    shifts.further[ratio.indexes[i + 1]] = whole.estimate(lane, whole.model().probe_step(lane, i));
  return shifts;
}

Reaction measure_shift(const Ratio& ratio, const Shifts& shifts, size_t index) {
  if (ratio.size() < 2 * kFewestHoursOfLevel) return {};
  std::vector<Term> others;
  for (size_t i = 0; i < shifts.list.size(); ++i) {
    if (i != index) others.push_back(Term::of_curve(ratio, shifts.list[i].progress));
  }
  const Term term = Term::of_curve(ratio, shifts.list[index].progress);
  Explanation rest = Explanation(ratio).with(others).with_best_rhythm(&term);
  for (size_t count = 0; count < kMostOtherSteps; ++count) {
    const std::optional<Term> step = other_step(rest.with({&term, 1}), term, ratio.size());
    if (!step) break;
    rest = rest.with({&*step, 1});
  }
  return {rest.estimate(term), rest.rhythm() != Rhythm::kNone};
}

}  // namespace ingle::changes
