#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "compare/pairing.h"

namespace ingle {
namespace {

// A wrapper spends no more of its total in itself, and passes at least that much on as the other side does without it.
constexpr double kMostSelfOfWrapper = 0.05;
constexpr double kLeastPassedOn = 0.8;
// With fewer, the other side may lack it by chance.
constexpr double kFewestSamplesOfWrapper = 10;
// Within a library many paths lead to one function, and rare ones are often missed. So there the other side must make
// the call directly, and with this many samples.
constexpr double kFewestSamplesInLibrary = 20;
// A caller's own cost must have grown by about the cost of what was inlined into it.
constexpr double kWidestRatioOfInlined = 1.5;

// Calls from one paired site to another, each numbered as on the first side. The root is kNoSite.
class Calls {
 public:
  // `direct` is how many of its samples had no other frame between the two.
  void add(Both<uint32_t> call, double direct) { calls_.emplace_back(key_of(call), direct); }

  // Comes between add() and find().
  void sum_up() {
    std::sort(calls_.begin(), calls_.end());
    for (size_t i = calls_.size(); i > 1; --i) {
      if (calls_[i - 2].first == calls_[i - 1].first) calls_[i - 2].second += calls_[i - 1].second;
    }
  }

  // The sum of those, or nothing if the call is not made.
  std::optional<double> find(Both<uint32_t> call) const {
    const auto found =
        std::partition_point(calls_.begin(), calls_.end(), [&](auto& one) { return one.first < key_of(call); });
    return found != calls_.end() && found->first == key_of(call) ? std::optional(found->second) : std::nullopt;
  }

 private:
  static uint64_t key_of(Both<uint32_t> call) { return uint64_t{call[0]} << 32 | call[1]; }

  std::vector<std::pair<uint64_t, double>> calls_;
};

// One side's tree, with its unpaired frames looked through.
struct Outline {
  std::vector<uint32_t> number;     // By site.
  std::vector<uint32_t> caller;     // By node: the number of the nearest paired site above it.
  std::vector<bool> under_library;  // By node: whether that site is a library's.
  Calls calls;

  Outline(const Pairing::Side& side, size_t index)
      : number(side.partner), caller(side.tree->nodes.size(), kNoSite), under_library(caller.size()) {
    for (uint32_t site = 0; site < number.size(); ++site) {
      if (index == 0 && number[site] != kNoSite) number[site] = site;
    }
    const auto& nodes = side.tree->nodes;
    for (uint32_t node = 1; node < nodes.size(); ++node) {
      const uint32_t parent = nodes[node].parent;
      const bool is_paired = parent != 0 && number[nodes[parent].site] != kNoSite;
      caller[node] = is_paired ? number[nodes[parent].site] : caller[parent];
      under_library[node] = is_paired ? side.in_library[nodes[parent].site] : under_library[parent];
    }
    std::vector<double> totals(nodes.size());
    for (size_t node = nodes.size() - 1; node > 0; --node) {
      const auto [parent, site, self] = nodes[node];
      totals[parent] += totals[node] += self;
      if (number[site] == kNoSite) continue;
      const bool is_direct = parent == 0 || number[nodes[parent].site] != kNoSite;
      calls.add({caller[node], number[site]}, is_direct ? side.tree->samples_in(totals[node]) : 0);
    }
    calls.sum_up();
  }
};

// Of a node or a site.
struct Flow {
  double total = 0;
  double passed = 0;         // To calls that the other side makes too.
  double surely_passed = 0;  // The same, less what kFewestSamplesInLibrary rules out.
  double known = 0;          // In paired frames of the program's own.
};

// By site. Only those of unpaired sites mean anything.
std::vector<Flow> flows_of(const Pairing::Side& side, const Outline& own, const Outline& other) {
  const SiteTree& tree = *side.tree;
  std::vector<Flow> of_node(tree.nodes.size());
  std::vector<Flow> of_site(tree.sites.size());
  for (size_t node = tree.nodes.size() - 1; node > 0; --node) {
    const auto [parent, site, self] = tree.nodes[node];
    Flow& flow = of_node[node];
    flow.total += self;
    if (own.number[site] != kNoSite) {
      const bool is_own = !side.in_library[site];
      if (is_own) flow.known = flow.total;
      // Only what an unpaired frame passes on is ever asked for.
      const bool matters = parent != 0 && own.number[tree.nodes[parent].site] == kNoSite;
      const std::optional<double> call =
          matters ? other.calls.find({own.caller[node], own.number[site]}) : std::nullopt;
      // Libraries are reached from many roots, and those are not each other's wrappers.
      const bool is_made = (own.caller[node] != kNoSite || is_own) && call;
      // Between two frames of a library, such as a router or an importer, stands any code that it runs. That is a
      // wrapper only if the work comes back to code that both sides have.
      flow.passed = !is_made ? 0 : own.under_library[node] ? flow.known : flow.total;
      flow.surely_passed = is_made && (is_own || call >= kFewestSamplesInLibrary) ? flow.passed : 0;
    }
    for (Flow* sum : {&of_node[parent], &of_site[site]})
      *sum = {sum->total + flow.total, sum->passed + flow.passed, sum->surely_passed + flow.surely_passed,
              sum->known + flow.known};
  }
  return of_site;
}

bool is_candidate(const Pairing::Side& side, uint32_t site) {
  return side.partner[site] == kNoSite && !side.fixed[site] && !side.taken_out[site] &&
         side.samples(site) >= kFewestSamples;
}

void take_out_passing(Pairing& pairing, size_t index, const Outline& own, const Outline& other) {
  Pairing::Side& side = pairing.sides[index];
  const std::vector<Flow> flows = flows_of(side, own, other);
  for (uint32_t id = 0; id < flows.size(); ++id) {
    const Site& site = side.site(id);
    const double share = (side.in_library[id] ? flows[id].surely_passed : flows[id].passed) / flows[id].total;
    if (side.samples(id) < (side.in_library[id] ? kFewestSamplesInLibrary : kFewestSamplesOfWrapper)) continue;
    // A new line of a function that both sides have is a new call, and the function must stay in the stack.
    if (site.is_line && pairing.is_shared(side.family[id])) continue;
    const bool is_light = site.self <= std::max(kMostSelfOfWrapper * site.total, side.tree->sample_value);
    if (!is_candidate(side, id) || !is_light || share < kLeastPassedOn) continue;
    side.taken_out[id] = true;
    side.reason[id] = {Match::Kind::kInserted, share,
                       fmt::format("it passes {:.0f}% of its cost on to calls that both sides make", 100 * share)};
  }
}

// Only a function of which no line is paired, and that has one caller.
void take_out_inlined(Pairing& pairing, size_t index) {
  Pairing::Side& side = pairing.sides[index];
  const Pairing::Side& other = pairing.sides[1 - index];
  constexpr uint32_t kSeveral = kNoSite - 1;
  std::vector<uint32_t> caller(side.partner.size(), kNoSite);
  for (size_t node = 1; node < side.tree->nodes.size(); ++node) {
    const auto [parent, site, self] = side.tree->nodes[node];
    const uint32_t above = parent == 0 ? kSeveral : side.tree->nodes[parent].site;
    caller[site] = caller[site] == kNoSite || caller[site] == above ? above : kSeveral;
  }
  const double scale = index == 0 ? 1 / pairing.typical_ratio : pairing.typical_ratio;
  for (uint32_t id = 0; id < caller.size(); ++id) {
    if (!is_candidate(side, id) || pairing.is_shared(side.family[id]) || caller[id] >= kSeveral) continue;
    // Go records what it has inlined, and a library's rare paths are often missed.
    if (side.site(id).path.ends_with(".go") || side.in_library[id]) continue;
    const double self = side.site(id).self;
    const uint32_t partner = side.partner[caller[id]];
    if (partner == kNoSite || side.tree->samples_in(self) < 2 * kFewestSamples) continue;
    const double callers_own = side.site(caller[id]).self;
    const double grown = other.site(partner).self * scale - callers_own;
    const double agreement = std::min(grown / self, self / grown);
    // A caller that is much heavier may have grown by so little for any reason.
    if (agreement < 1 / kWidestRatioOfInlined || self < callers_own / 2) continue;
    side.taken_out[id] = true;
    side.reason[id] = {
        Match::Kind::kInlined, 0.8 * agreement,
        fmt::format("on the other side its caller's own cost is higher by {:.0f}% of its cost", 100 * grown / self)};
  }
}

}  // namespace

void take_out_wrappers(Pairing& pairing) {
  const Both<Outline> outlines = {Outline(pairing.sides[0], 0), Outline(pairing.sides[1], 1)};
  for (size_t index = 0; index < 2; ++index) {
    take_out_passing(pairing, index, outlines[index], outlines[1 - index]);
    if (!pairing.only_sure) take_out_inlined(pairing, index);
  }
}

}  // namespace ingle
