#include "compare/changes/suspects.h"

#include <algorithm>
#include <iterator>

#include "analysis/median.h"

namespace ingle::changes {
namespace {

// What a step must lower the cost of an explanation by, in a week of a function that holds `kUsualShare`. Lighter
// functions are many and matter less, so they need more.
constexpr double kUsualPrice = 18;
constexpr double kUsualShare = 0.05;
constexpr double kMostSurcharge = 10;
constexpr double kHoursInWeek = 168;
// Samples that scatter less than chance allows are believed down to this part of it.
constexpr double kLeastDispersionOfSamples = 0.25;
// A heap takes longer than a JIT to warm up.
constexpr Nanos kSettling = 6 * kHour;
constexpr Nanos kSettlingOfGauge = 18 * kHour;
// A step of this much of the service may have hidden others, or bent them, so all are then looked for anew.
constexpr double kShareOfLargeStep = 0.04;
constexpr int kMostSweeps = 4;
constexpr size_t kMostSuspects = 64;
// A ratio with a wide rhythm also wanders, which adds to the merit of its shifts.
constexpr double kDistrustOfRhythm = 30;
// A part is charged in place of the whole if it made this much of the change.
constexpr double kMostOfChange = 0.7;

bool coincide(const Shift& a, const Shift& b) {
  constexpr size_t kSlack = 3;
  return a.jump.value * b.jump.value > 0 && a.first <= b.last + kSlack && b.first <= a.last + kSlack;
}

// Taking a step out moves the parts that had no share in it the other way. `jump` is how much is to be explained.
bool is_swayed_by(const Suspect& suspect, const Lead& lead, double jump) {
  const Shift& shift = lead.shift();
  const NodeSet& own = lead.account->nodes;
  const NodeSet& theirs = suspect.account.nodes;
  return jump * suspect.shift.jump.value <= 0 && std::abs(suspect.shift.jump.value) > std::abs(jump) &&
         suspect.shift.first <= shift.last && shift.first <= suspect.shift.last &&
         std::includes(theirs.begin(), theirs.end(), own.begin(), own.end());
}

// It also leaves a little of the step itself. A light part is measured anew before it is judged.
bool is_trace_of(const Lead& lead, const Suspect& suspect) {
  return (lead.account->nodes == suspect.account.nodes && coincide(suspect.shift, lead.shift())) ||
         (lead.account->weight > suspect.account.weight / 5 && is_swayed_by(suspect, lead, lead.shift().jump.value));
}

double usual_dispersion(const StackSeries& series, const std::vector<Account>& accounts, bool is_sampled) {
  constexpr size_t kEnough = 64;
  std::vector<double> all;
  for (size_t i = 0; i + 1 < accounts.size(); i += 1 + accounts.size() / kEnough) {
    if (const double dispersion = ratio_of(series, accounts[i].nodes, {}, 1).dispersion; dispersion > 0)
      all.push_back(dispersion);
  }
  // Heavy functions scatter by more than sampling explains, which says nothing of light ones.
  const double usual = std::min(median(all), is_sampled ? 1.0 : median(all) / 2);
  return is_sampled ? std::max(usual, kLeastDispersionOfSamples) : usual;
}

class Inquiry {
 public:
  Inquiry(StackSeries& series, const std::vector<Function>& functions, const std::vector<Rollout>& rollouts, Kind kind,
          bool is_sampled)
      : series_(series),
        rollouts_(rollouts),
        kind_(kind),
        accounts_(list_accounts(series, functions, kLeastShareOfChange)),
        doubts_(series, kind, usual_dispersion(series, accounts_, is_sampled)) {}

  Result<std::vector<Suspect>> run(StackSource& source) && {
    const std::span parts(accounts_.data(), accounts_.size() - 1);
    bool is_stale = true;
    for (int sweep = 1; is_stale && sweep <= kMostSweeps; ++sweep) {
      INGLE_TRY(find_leads(parts, source));
      INGLE_ASSIGN(is_stale, follow_leads(sweep < kMostSweeps, source));
    }
    INGLE_TRY(find_leads({&accounts_.back(), 1}, source));
    INGLE_TRY(follow_leads(false, source));
    return std::move(suspects_);
  }

 private:
  std::vector<Reference::Kind> references_of(const Account& account) const {
    if (account.part == Account::Part::kAll)
      return {kind_ == Kind::kCounter && !series_.requests().empty() ? Reference::kRequests : Reference::kSeconds};
    if (kind_ == Kind::kGauge) return {Reference::kService, Reference::kCallers, Reference::kSeconds};
    return {Reference::kService, Reference::kCallers};
  }

  double price_for(const Account& account) const {
    const double lightness = 2 * std::log(kUsualShare * accounts_.back().weight / account.weight);
    const double weeks = std::max(static_cast<double>(series_.hours().size()) / kHoursInWeek, 0.25);
    return kUsualPrice + std::clamp(lightness, 0.0, kMostSurcharge) + 2 * std::log(weeks);
  }

  // A shift that two references show is tried first as the one shows it that is more to be trusted.
  void add_lead(Lead lead, size_t first_of_account) {
    const auto trust = [](const Lead& one) {
      return one.shift().merit - (one.swing > std::abs(one.shift().jump.value) ? kDistrustOfRhythm : 0);
    };
    for (Lead& known : std::span(leads_).subspan(first_of_account)) {
      if (known.shifts == lead.shifts || !coincide(known.shift(), lead.shift())) continue;
      const double rank = std::max(known.rank, lead.rank);
      const bool is_better = trust(lead) > trust(known);
      (is_better ? lead : known).rank = rank;
      (is_better ? known : lead).rank = std::nextafter(rank, 0.0);
    }
    leads_.push_back(std::move(lead));
  }

  // Of two neighbours that moved apart, both have the same rank but for what the whole service says.
  double rank_of(const Lead& lead, const Ratio& ratio) const {
    const double jump = lead.shift().jump.value;
    if (lead.reference.kind != Reference::kCallers) return jump * jump / ratio.chance;
    const Estimate wider = measure_shift(doubts_.ratio(lead.account->nodes, {}), *lead.shifts, lead.index);
    return jump * jump / ratio.chance * (1 + std::clamp(wider.value / jump, 0.0, 1.0)) / 2;
  }

  void add_leads_of(const Account& account) {
    const size_t first = leads_.size();
    const ShiftOptions options{series_.hours(), rollouts_, price_for(account),
                               kind_ == Kind::kGauge ? kSettlingOfGauge : kSettling};
    for (const Reference::Kind kind : references_of(account)) {
      const std::optional<Reference> reference = reference_for(series_, account.nodes, kind);
      if (!reference) continue;
      const Ratio ratio = doubts_.ratio(account.nodes, *reference);
      const auto shifts = std::make_shared<const Shifts>(find_shifts(ratio, options));
      for (size_t index = 0; index < shifts->list.size(); ++index) {
        Lead lead{&account, *reference, shifts, index, shifts->swing};
        const Shift& shift = lead.shift();
        const bool may_be_traffic =
            account.part == Account::Part::kAll && kind == Reference::kSeconds && !shift.rollout;
        if (shift.is_burst || may_be_traffic || !doubts_.extent_of(lead, ratio, shift.jump.value)) continue;
        lead.rank = rank_of(lead, ratio);
        add_lead(std::move(lead), first);
      }
    }
  }

  Status find_leads(std::span<const Account> accounts, StackSource& source) {
    leads_.clear();
    for (const Account& account : accounts) {
      INGLE_TRY(source.allow(0));
      add_leads_of(account);
    }
    std::stable_sort(leads_.begin(), leads_.end(), [](const Lead& a, const Lead& b) { return a.rank > b.rank; });
    return {};
  }

  // Returns whether it stopped at a large step.
  Result<bool> follow_leads(bool may_stop, StackSource& source) {
    is_spent_.assign(leads_.size(), false);
    for (size_t next = 0; next < leads_.size() && suspects_.size() < kMostSuspects;) {
      INGLE_TRY(source.allow(0));
      const std::optional<Upheld> upheld = try_lead(next);
      if (!upheld) {
        ++next;
        continue;
      }
      const auto [index, verdict] = innermost(next, *upheld);
      is_spent_[index] = true;
      charge(leads_[index], verdict);
      if (may_stop && verdict.extent.share >= kShareOfLargeStep) return true;
    }
    return false;
  }

  std::optional<Upheld> try_lead(size_t index) {
    const Lead& lead = leads_[index];
    const auto is_its_trace = [&](const Suspect& suspect) { return is_trace_of(lead, suspect); };
    if (is_spent_[index] || std::any_of(suspects_.begin(), suspects_.end(), is_its_trace)) return {};
    std::optional<Upheld> upheld = doubts_.uphold(lead);
    // Its jump is now against a caller whose step is out. Where the two all but cancel, it has stayed as it was.
    const auto explains_rest = [&](const Suspect& suspect) {
      return is_swayed_by(suspect, lead, kMostOfChange * upheld->jump.value);
    };
    if (upheld && std::any_of(suspects_.begin(), suspects_.end(), explains_rest)) upheld.reset();
    is_spent_[index] = !upheld;
    return upheld;
  }

  bool lies_within(const Account& inner, const Account& outer) const {
    constexpr double kMost = 0.8;
    if (inner.weight >= outer.weight) return false;
    NodeSet shared;
    std::set_intersection(inner.nodes.begin(), inner.nodes.end(), outer.nodes.begin(), outer.nodes.end(),
                          std::back_inserter(shared));
    return series_.weight_of(shared) >= kMost * inner.weight;
  }

  // A caller is charged only if no part of it has changed on its own.
  std::pair<size_t, Upheld> innermost(size_t index, Upheld upheld) {
    for (size_t other = 0; other < leads_.size(); ++other) {
      const Lead& inner = leads_[other];
      if (is_spent_[other] || !coincide(inner.shift(), leads_[index].shift()) ||
          !lies_within(*inner.account, *leads_[index].account))
        continue;
      const std::optional<Upheld> part = try_lead(other);
      if (!part || !(part->stands_out || part->extent.share >= kMostOfChange * upheld.extent.share)) continue;
      index = other;
      upheld = *part;
    }
    return {index, std::move(upheld)};
  }

  // The higher side is brought down to the lower, which may be 0.
  void charge(const Lead& lead, const Upheld& upheld) {
    Suspect& suspect = suspects_.emplace_back(Suspect{*lead.account, upheld.reference, lead.shift(), upheld.extent,
                                                      lead.shifts->noise, upheld.rests_on_rollout});
    suspect.shift.jump = upheld.jump;
    suspect.needs_both_builds = upheld.needs_both_builds;
    const double jump = std::abs(upheld.jump.value);
    const double low = upheld.extent.low_part;
    Hourly factors = suspect.shift.progress;
    for (double& factor : factors) {
      const double risen = std::expm1(jump * (upheld.jump.value > 0 ? factor : 1 - factor)) / std::expm1(jump);
      factor = risen < 1e-6 ? 1 : low / (low + (1 - low) * risen);
    }
    series_.take_out(lead.account->nodes, factors);
  }

  StackSeries& series_;
  const std::vector<Rollout>& rollouts_;
  Kind kind_;
  std::vector<Account> accounts_;
  Doubts doubts_;
  std::vector<Lead> leads_;     // The highest rank first.
  std::vector<bool> is_spent_;  // By lead.
  std::vector<Suspect> suspects_;
};

}  // namespace

Result<std::vector<Suspect>> find_suspects(StackSeries& series, const std::vector<Function>& functions,
                                           const std::vector<Rollout>& rollouts, Kind kind, bool is_sampled,
                                           StackSource& source) {
  return Inquiry(series, functions, rollouts, kind, is_sampled).run(source);
}

}  // namespace ingle::changes
