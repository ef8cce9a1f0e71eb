#include "compare/matching.h"

#include <algorithm>
#include <cmath>

#include "base/hash.h"
#include "compare/family.h"
#include "compare/packages.h"
#include "compare/pairing.h"

namespace ingle {
namespace {

void mark_libraries(Pairing& pairing) {
  Both<std::vector<const Site*>> sites;
  for (size_t index = 0; index < 2; ++index) {
    for (const Site& site : pairing.sides[index].tree->sites) sites[index].push_back(&site);
  }
  const std::set<std::string> changed =
      changed_packages(sites, {pairing.sides[0].tree->sample_value, pairing.sides[1].tree->sample_value});
  for (Pairing::Side& side : pairing.sides) {
    for (const Site& site : side.tree->sites)
      side.in_library.push_back(site.framework &&
                                (changed.empty() || !changed.contains(dependency_of(site.path).name)));
  }
}

// By family.
std::vector<double> own_costs(const Pairing& pairing, size_t index) {
  const Pairing::Side& side = pairing.sides[index];
  std::vector<double> costs(pairing.members.size());
  for (uint32_t id = 0; id < side.family.size(); ++id) costs[side.family[id]] += side.site(id).self;
  return costs;
}

// The median over the functions, in which heavy ones count for more, but none for so much that its change sets it.
double typical_ratio(const Pairing& pairing) {
  const Both<std::vector<double>> costs = {own_costs(pairing, 0), own_costs(pairing, 1)};
  const SiteTree& first = *pairing.sides[0].tree;
  const SiteTree& second = *pairing.sides[1].tree;
  std::vector<std::pair<double, double>> ratios;
  double half = 0;
  for (size_t family = 0; family < pairing.members.size(); ++family) {
    const double samples = std::min(first.samples_in(costs[0][family]), second.samples_in(costs[1][family]));
    if (samples >= kFewestSamples)
      half += ratios.emplace_back(costs[1][family] / costs[0][family], std::sqrt(samples)).second / 2;
  }
  std::sort(ratios.begin(), ratios.end());
  for (const auto& [ratio, weight] : ratios) {
    if ((half -= weight) <= 0) return ratio;
  }
  return second.total / first.total;
}

// Fewer samples may all lie in a part of the program that the other side's have missed, such as its start.
constexpr double kFewestSamplesOfProgram = 20;

// As with programs in two languages, however little code of their own they have.
bool share_nothing(const Pairing& pairing) {
  constexpr size_t kFewestFunctions = 10;
  for (const Pairing::Side& side : pairing.sides) {
    if (side.tree->samples_in(side.tree->total) < kFewestSamplesOfProgram) return false;
  }
  Both<size_t> counts = {};
  for (uint32_t family = 0; family < pairing.members.size(); ++family) {
    if (pairing.is_shared(family)) return false;
    for (size_t index = 0; index < 2; ++index) counts[index] += pairing.members[family][index].empty() ? 0 : 1;
  }
  return std::min(counts[0], counts[1]) >= kFewestFunctions;
}

// How many samples have code on their stacks that is not a library's.
double samples_in_own_code(const Pairing::Side& side) {
  const std::vector<uint32_t> keys(side.in_library.begin(), side.in_library.end());
  return side.tree->samples_in(side.tree->totals_by(keys, 2)[0]);
}

// Two programs in one language share their libraries and the names of their entry points, but little else.
bool seem_unrelated(const Pairing& pairing) {
  constexpr size_t kFewestOwnFunctions = 5;
  constexpr double kLeastSharedOwnCode = 0.25;
  for (size_t index = 0; index < 2; ++index) {
    const Pairing::Side& side = pairing.sides[index];
    if (samples_in_own_code(side) < kFewestSamplesOfProgram) return false;
    const std::vector<double> totals = side.tree->totals_by(side.family, pairing.members.size());
    size_t count = 0;
    double all = 0;
    double shared = 0;
    for (uint32_t family = 0; family < totals.size(); ++family) {
      const std::vector<uint32_t>& members = pairing.members[family][index];
      if (members.empty() || side.in_library[members[0]]) continue;
      // No function counts for more than a tenth, or main() alone would make any two related.
      const double weight = std::min(totals[family], side.tree->total / 10);
      ++count;
      all += weight;
      shared += pairing.is_shared(family) ? weight : 0;
    }
    if (count < kFewestOwnFunctions || shared >= kLeastSharedOwnCode * all) return false;
  }
  return true;
}

Reason reason_for(const Pairing& pairing, Both<uint32_t> sites) {
  const Site& a = pairing.sides[0].site(sites[0]);
  const Site& b = pairing.sides[1].site(sites[1]);
  const Reason& of_family = pairing.renamed[pairing.sides[0].family[sites[0]]];
  if (!of_family.evidence.empty()) return of_family;
  Reason reason = pairing.sides[0].reason[sites[0]];
  if (a.nameless && a.function != b.function)
    return {Match::Kind::kRenamed, reason.confidence, reason.evidence, reason.likeness};
  if (a.function != b.function && is_javascript(a.file))
    return {Match::Kind::kRespelt, reason.confidence, "only a name that a bundler made up differs; " + reason.evidence,
            reason.likeness};
  if (a.position != b.position) {
    reason.kind = a.line != b.line || a.function == b.function ? Match::Kind::kMoved : Match::Kind::kRenumbered;
    return reason;
  }
  const bool is_alone = pairing.members[pairing.sides[0].family[sites[0]]][0].size() == 1;
  if (a.hashed && !is_alone) return {Match::Kind::kRespelt, reason.confidence, reason.evidence, reason.likeness};
  return {Match::Kind::kRespelt, 1, "only a hash, a suffix or the file's name differs"};
}

// A site that was taken out, or a pair that is spelt differently.
struct Noted {
  double share = 0;
  Both<uint32_t> sites = {kNoSite, kNoSite};  // Of the base and the target.
};

std::vector<Match> matches_of(const Pairing& pairing, size_t base, std::vector<Noted> noted, size_t most_routine) {
  const Both<const Pairing::Side*> sides = {&pairing.sides[base], &pairing.sides[1 - base]};
  std::stable_sort(noted.begin(), noted.end(), [](const Noted& a, const Noted& b) { return a.share > b.share; });
  std::vector<Match> matches;
  size_t routine = 0;
  for (const auto& [share, sites] : noted) {
    const size_t alone = sites[kBase] == kNoSite ? kTarget : kBase;
    const Reason reason = sites[1 - alone] == kNoSite ? sides[alone]->reason[sites[alone]]
                                                      : reason_for(pairing, {sites[base], sites[1 - base]});
    if (is_routine(reason.kind) && most_routine != 0 && ++routine > most_routine) continue;
    Match& match = matches.emplace_back(Match{{}, reason.kind, reason.confidence, reason.evidence, share});
    if (reason.kind == Match::Kind::kInserted && alone == kBase) match.kind = Match::Kind::kRemoved;
    if (reason.likeness) match.evidence += describe(*reason.likeness);
    for (const size_t side : {kBase, kTarget}) {
      if (sites[side] != kNoSite) match.names[side] = sides[side]->site(sites[side]).spelling;
    }
  }
  return matches;
}

Matching matching_of(const Pairing& pairing, size_t base, size_t most_routine) {
  const Both<const Pairing::Side*> sides = {&pairing.sides[base], &pairing.sides[1 - base]};
  const auto share = [&](size_t side, uint32_t id) { return sides[side]->site(id).total / sides[side]->tree->total; };
  Matching matching;
  std::vector<Noted> noted;
  for (const size_t index : {kBase, kTarget}) {
    const Pairing::Side& side = *sides[index];
    for (uint32_t id = 0; id < side.partner.size(); ++id) {
      const uint32_t partner = side.partner[id];
      uint32_t& identity = matching.identity_of[index].emplace_back(kNoSite);
      if (side.taken_out[id]) {
        noted.emplace_back(Noted{share(index, id)}).sites[index] = id;
      } else if (index == kTarget && partner != kNoSite) {
        identity = matching.identity_of[kBase][partner];
        matching.identities[identity].sites[kTarget] = id;
        if (sides[kBase]->site(partner).spelling != side.site(id).spelling)
          noted.push_back({std::max(share(kBase, partner), share(kTarget, id)), {partner, id}});
      } else {
        identity = static_cast<uint32_t>(matching.identities.size());
        matching.identities.emplace_back().sites[index] = id;
      }
    }
  }
  matching.match_count = noted.size();
  matching.matches = matches_of(pairing, base, std::move(noted), most_routine);
  return matching;
}

// Any number that depends on the whole tree and not on which side it is.
uint64_t fingerprint_of(const SiteTree& tree) {
  uint64_t sum = 0;
  for (const Site& site : tree.sites)
    sum += hash_words(hash_bytes(site.spelling), std::llround(std::log2(1 + site.total) * 1e6));
  return sum;
}

}  // namespace

std::string_view name_of(Match::Kind kind) {
  constexpr std::array<std::string_view, 8> kNames = {"respelt",  "moved",   "renumbered", "renamed",
                                                      "inserted", "removed", "inlined",    "stated"};
  return kNames[static_cast<size_t>(kind)];
}

// The steps break ties by order, so they always get the two trees in the same one.
Result<Matching> match_frames(const SiteTree& base, const SiteTree& target, const MatchOptions& options) {
  const size_t base_index = fingerprint_of(base) <= fingerprint_of(target) ? 0 : 1;
  Pairing pairing = base_index == 0 ? pairing_of({&base, &target}) : pairing_of({&target, &base});
  mark_libraries(pairing);
  INGLE_TRY(apply_stated(options, base_index, pairing));
  if (options.infer && (share_nothing(pairing) || seem_unrelated(pairing))) {
    return fail(Fault::kBadInput,
                "the two sides have hardly any code of their own in common, and seem to be different programs; "
                "switch matching off (--no-match) to compare them all the same");
  }
  if (!options.infer) fix_all_but_stated(pairing);
  pairing.typical_ratio = typical_ratio(pairing);
  pairing.only_sure = options.only_sure;
  if (options.infer) read_sources(pairing, {options.sources[base_index], options.sources[1 - base_index]});
  find_renames(pairing);
  align_families(pairing);
  pair_light_sites(pairing);
  take_out_wrappers(pairing);
  return matching_of(pairing, base_index, options.most_routine);
}

}  // namespace ingle
