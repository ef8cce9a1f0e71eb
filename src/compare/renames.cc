#include <algorithm>
#include <cmath>
#include <optional>
#include <unordered_map>
#include <utility>

#include "compare/family.h"
#include "compare/pairing.h"
#include "symbols/place.h"

namespace ingle {
namespace {

// Of the families that share a landmark with one, only this many are looked at: those nearest to it in weight.
constexpr size_t kMostCandidates = 24;
// With no callee to go by, a rename needs more samples.
constexpr double kFewestSamplesOfLeaf = 10;

// A family that only one side has.
struct Stray {
  uint32_t family = 0;
  const Site* site = nullptr;  // One of its members.
  bool in_library = false;
  double total = 0;
  double samples = 0;
  Surroundings around;
};

// They point into `around`.
std::vector<Stray> strays_of(const Pairing& pairing, size_t index, Survey& around) {
  const Pairing::Side& side = pairing.sides[index];
  const std::vector<double> totals = side.tree->totals_by(side.family, pairing.members.size());
  std::vector<Stray> strays;
  std::vector<uint32_t> subjects(side.family.size(), kNoSite);
  std::vector<uint32_t> landmarks(side.family.size(), kNoSite);
  for (uint32_t family = 0; family < pairing.members.size(); ++family) {
    const std::vector<uint32_t>& members = pairing.members[family][index];
    if (members.empty() || side.site(members[0]).nameless) continue;
    const double samples = side.tree->samples_in(totals[family]);
    const bool is_free = std::none_of(members.begin(), members.end(), [&](uint32_t site) { return side.fixed[site]; });
    const bool is_stray = !pairing.is_shared(family) && samples >= kFewestSamples && is_free;
    for (const uint32_t site : members) {
      if (pairing.is_shared(family)) landmarks[site] = family;
      if (is_stray) subjects[site] = static_cast<uint32_t>(strays.size());
    }
    if (is_stray)
      strays.push_back({family, &side.site(members[0]), side.in_library[members[0]], totals[family], samples});
  }
  around = survey(*side.tree, subjects, strays.size(), landmarks);
  for (size_t i = 0; i < strays.size(); ++i) strays[i].around = around.of_subject[i];
  return strays;
}

// A library's functions keep their names, and one that only one side calls is another function. A function with
// callees is known by them, even if its weight has changed. A leaf has only its place, its weight and its name.
std::optional<Reason> judge(const Stray& a, const Stray& b, const Likeness& like) {
  if (like.callers < 0.5 || like.callees < 0.5) return {};
  const bool same_name = split_name(a.site->function).family == split_name(b.site->function).family;
  const double name = same_name ? 1 : name_likeness(a.site->function, b.site->function);
  if ((a.in_library || b.in_library) && name < 1) return {};
  // Python's imports all look alike from above and from below.
  const bool is_import = a.site->function == "<module>" || b.site->function == "<module>";
  if (is_import && (!same_name || file_family(a.site->file) != file_family(b.site->file))) return {};
  const bool by_callees = like.known >= 0.3 && like.weight >= 0.2;
  const bool by_name = name >= 0.5 && like.callers >= 0.7 && (like.weight >= 0.25 || same_name);
  const bool by_weight =
      like.weight >= 0.5 && like.callers > 0.75 && std::min(a.samples, b.samples) >= kFewestSamplesOfLeaf;
  if (!by_callees && !by_name && !by_weight) return {};

  const double support = 0.5 + 0.5 * std::max(like.known, name);
  const double same_shape = 1 - 0.2 * std::abs(a.around.self - b.around.self);
  // A function that is now called through a closure has the same surroundings as that closure.
  const double same_sort = declared_name(a.site->function).empty() == declared_name(b.site->function).empty() ? 1 : 0.7;
  const std::string doubt = by_callees || by_name ? "" : "; with no callees to go by, it may be another function";
  return Reason{same_name ? Match::Kind::kMoved : Match::Kind::kRenamed,
                like.overall() * support * same_shape * same_sort, describe(like) + doubt};
}

uint32_t heaviest_key(const Spread& spread) {
  const auto lighter = [](const auto& a, const auto& b) { return a.second < b.second; };
  return spread.empty() ? kNoSite : std::max_element(spread.begin(), spread.end(), lighter)->first;
}

// Strays by their heaviest caller and by their heaviest callee, each list by weight.
class StrayIndex {
 public:
  explicit StrayIndex(const std::vector<Stray>& strays) {
    for (uint32_t id = 0; id < strays.size(); ++id) {
      for (const uint64_t key : keys_of(strays[id])) lists_[key].emplace_back(strays[id].total, id);
    }
    for (auto& [key, list] : lists_) std::sort(list.begin(), list.end());
  }

  std::vector<uint32_t> near(const Stray& other, double total) const {
    std::vector<uint32_t> found;
    for (const uint64_t key : keys_of(other)) {
      if (!lists_.contains(key)) continue;
      const auto& list = lists_.at(key);
      const size_t middle = std::lower_bound(list.begin(), list.end(), std::pair(total, 0U)) - list.begin();
      const size_t end = std::min(list.size(), middle + kMostCandidates / 2);
      for (size_t i = middle - std::min(middle, kMostCandidates / 2); i < end; ++i) found.push_back(list[i].second);
    }
    std::sort(found.begin(), found.end());
    found.erase(std::unique(found.begin(), found.end()), found.end());
    return found;
  }

 private:
  static std::vector<uint64_t> keys_of(const Stray& stray) {
    std::vector<uint64_t> keys = {heaviest_key(stray.around.callers)};
    Spread callees = stray.around.callees;
    if (!callees.empty() && callees.back().first == kNoSite) callees = callees.first(callees.size() - 1);
    if (!callees.empty()) keys.push_back(uint64_t{1} << 32 | heaviest_key(callees));
    return keys;
  }

  std::unordered_map<uint64_t, std::vector<std::pair<double, uint32_t>>> lists_;
};

struct Candidate {
  Both<uint32_t> families;
  Reason reason;
};

std::vector<Candidate> candidates_of(const Pairing& pairing) {
  Both<Survey> surveys;
  const Both<std::vector<Stray>> strays = {strays_of(pairing, 0, surveys[0]), strays_of(pairing, 1, surveys[1])};
  const StrayIndex index(strays[1]);
  std::vector<Candidate> candidates;
  for (const Stray& first : strays[0]) {
    for (const uint32_t id : index.near(first, first.total * pairing.typical_ratio)) {
      const Stray& second = strays[1][id];
      if (pairing.different.contains({first.family, second.family})) continue;
      const Likeness like = Likeness::of(first.around, second.around, pairing.weight_ratio(first.total, second.total));
      if (auto reason = judge(first, second, like)) candidates.push_back({{first.family, second.family}, *reason});
    }
  }
  std::stable_sort(candidates.begin(), candidates.end(),
                   [](const Candidate& a, const Candidate& b) { return a.reason.confidence > b.reason.confidence; });
  return candidates;
}

}  // namespace

// What the first round finds by callees are landmarks for the second, in which leaves are told apart by their callers.
void find_renames(Pairing& pairing) {
  constexpr int kRounds = 2;
  for (int round = 1; round <= kRounds; ++round) {
    const std::vector<Candidate> candidates = candidates_of(pairing);
    for (const auto& [families, reason] : candidates) {
      const auto [first, second] = families;
      const bool is_taken = pairing.is_shared(first) || pairing.members[second][1].empty();
      if (is_taken || ((round < kRounds || pairing.only_sure) && reason.confidence < kSure)) continue;
      pairing.join(families, reason);
    }
    if (candidates.empty()) return;
  }
}

}  // namespace ingle
