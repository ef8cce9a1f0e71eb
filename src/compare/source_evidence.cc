// Where the source of both sides is at hand, it says what the stacks can only suggest.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "compare/family.h"
#include "compare/line_diff.h"
#include "compare/pairing.h"
#include "symbols/place.h"

namespace ingle {
namespace {

// Source is looked for of only so many functions on each side, the heaviest.
constexpr size_t kMostFunctions = 200;
// Two functions are the same if their texts are this alike, and by a margin more than either is to any other...
constexpr double kSameText = 0.6;
constexpr double kMargin = 0.03;
// ...and they are not, whatever the stacks suggest, below this.
constexpr double kOtherText = 0.3;
// One with hardly any samples may be missing from the other side by chance, so a rename of it takes more.
constexpr double kSameTextOfLight = 0.85;

// One function of one side, with its text.
struct Body {
  uint32_t family = 0;
  std::vector<uint32_t> sites;
  double total = 0;
  std::string word;  // That declares it. Empty for a closure.
  FunctionSource source;
  Shingles shingles;
};

// Its name and place leave no doubt that it is the same on both sides.
bool is_settled(const Pairing& pairing, uint32_t family) {
  const auto is_bare = [&](size_t index) {
    const std::vector<uint32_t>& members = pairing.members[family][index];
    return members.size() == 1 && pairing.sides[index].site(members[0]).position.empty();
  };
  return is_bare(0) && is_bare(1);
}

FunctionClues clues_of(const Pairing::Side& side, const Body& body) {
  const Site& first = side.site(body.sites[0]);
  FunctionClues clues{std::string(first.function), std::string(first.path), first.start_line};
  for (const uint32_t id : body.sites)
    clues.lines.insert(clues.lines.end(), side.site(id).lines.begin(), side.site(id).lines.end());
  std::sort(clues.lines.begin(), clues.lines.end());
  clues.lines.erase(std::unique(clues.lines.begin(), clues.lines.end()), clues.lines.end());
  return clues;
}

std::vector<Body> bodies_of(const Pairing& pairing, size_t index, const FindSource& find) {
  const Pairing::Side& side = pairing.sides[index];
  std::map<std::tuple<std::string_view, std::string_view, int64_t>, Body> functions;
  for (uint32_t id = 0; id < side.family.size(); ++id) {
    const Site& site = side.site(id);
    if (side.in_library[id] || site.nameless || site.path.empty() || side.fixed[id] ||
        is_settled(pairing, side.family[id]))
      continue;
    // In JavaScript a site is a function, and several may have one name.
    Body& body = functions[{site.function, site.path, !site.is_line ? site.line : 0}];
    body.family = side.family[id];
    body.sites.push_back(id);
    body.total += site.total;
  }
  std::vector<Body> bodies;
  bodies.reserve(functions.size());
  for (auto& entry : functions) bodies.push_back(std::move(entry.second));
  std::stable_sort(bodies.begin(), bodies.end(), [](const Body& a, const Body& b) { return a.total > b.total; });
  bodies.resize(std::min(bodies.size(), kMostFunctions));
  for (Body& body : bodies) {
    const FunctionClues clues = clues_of(side, body);
    body.word = declared_name(clues.name);
    body.source = find(clues);
    if (body.source.text && body.source.mismatch.empty()) body.shingles = shingles_of(body.source, body.word);
  }
  std::erase_if(bodies, [](const Body& body) { return body.shingles.empty(); });
  return bodies;
}

// Then nothing has moved in it, or else one side was given the other's source.
bool is_same_file(const SourceText& a, const SourceText& b) {
  bool same = a.line_count() == b.line_count();
  for (int64_t line = 1; same && line <= a.line_count(); ++line) same = a.line(line) == b.line(line);
  return same;
}

class Reader {
 public:
  Reader(Pairing& pairing, const Both<FindSource>& find)
      : pairing_(pairing), bodies_{bodies_of(pairing, 0, find[0]), bodies_of(pairing, 1, find[1])} {}

  void run() {
    std::vector<std::vector<double>> likeness(bodies_[0].size(), std::vector<double>(bodies_[1].size()));
    for (size_t i = 0; i < bodies_[0].size(); ++i) {
      for (size_t j = 0; j < bodies_[1].size(); ++j) likeness[i][j] = judge(bodies_[0][i], bodies_[1][j]);
    }
    for (size_t i = 0; i < bodies_[0].size(); ++i) {
      for (size_t j = 0; j < bodies_[1].size(); ++j) {
        if (likeness[i][j] >= kSameText && stands_out(likeness, i, j))
          pair(bodies_[0][i], bodies_[1][j], likeness[i][j]);
      }
    }
  }

 private:
  // 0 if they cannot be the same, or if the source says nothing.
  double judge(const Body& a, const Body& b) {
    const bool are_strays = !pairing_.is_shared(a.family) && !pairing_.is_shared(b.family);
    if ((a.family != b.family && !are_strays) || is_unchanged(*a.source.text, *b.source.text)) return 0;
    if (a.family == b.family && !a.word.empty() && is_alone(0, a) && is_alone(1, b)) return 1;
    const double likeness = text_likeness(a.shingles, b.shingles);
    if (!are_strays) return likeness;
    // Look-alikes that both sides have were not renamed, but have only had no samples.
    const bool both_exist = a.word != b.word && likeness >= kOtherText && has_word(b, a.word) && has_word(a, b.word);
    const double samples =
        std::min(pairing_.sides[0].tree->samples_in(a.total), pairing_.sides[1].tree->samples_in(b.total));
    if (samples < kFewestSamples && likeness >= kOtherText && likeness < kSameTextOfLight) return 0;
    if (likeness >= kOtherText && !both_exist) return likeness;
    pairing_.different.insert({a.family, b.family});
    return 0;
  }

  static bool has_word(const Body& body, const std::string& word) {
    return !word.empty() && mentions(*body.source.text, word);
  }

  bool is_alone(size_t index, const Body& body) const {
    return body.sites.size() == pairing_.members[body.family][index].size();
  }

  bool is_unchanged(const SourceText& a, const SourceText& b) {
    const auto [entry, is_new] = unchanged_.try_emplace({&a, &b});
    if (is_new) entry->second = is_same_file(a, b);
    return entry->second;
  }

  static bool stands_out(const std::vector<std::vector<double>>& likeness, size_t i, size_t j) {
    const double rival = likeness[i][j] - kMargin;
    const auto in_row = std::count_if(likeness[i].begin(), likeness[i].end(), [&](double x) { return x > rival; });
    return in_row == 1 && std::count_if(likeness.begin(), likeness.end(), [&](auto& r) { return r[j] > rival; }) == 1;
  }

  void pair(const Body& a, const Body& b, double likeness) {
    const std::string evidence = fmt::format("its source is {:.0f}% the same", 100 * likeness);
    // An earlier pair may have joined either family to another.
    const Both<uint32_t> families = {pairing_.sides[0].family[a.sites[0]], pairing_.sides[1].family[b.sites[0]]};
    if (families[0] != families[1]) {
      if (pairing_.is_shared(families[0]) || pairing_.is_shared(families[1])) return;
      pairing_.join(families, {a.word == b.word ? Match::Kind::kMoved : Match::Kind::kRenamed, likeness, evidence});
    }
    if (pairing_.sides[0].site(a.sites[0]).is_line) return pair_lines(a, b);
    if (a.sites.size() == 1 && b.sites.size() == 1) fix({a.sites[0], b.sites[0]}, likeness, evidence);
  }

  // Those that were changed are left to be aligned by their surroundings.
  void pair_lines(const Body& a, const Body& b) {
    const auto site_at = [&](size_t index, const Body& body, int64_t line) {
      const auto is_there = [&](uint32_t id) { return pairing_.sides[index].site(id).line == line; };
      const auto found = std::find_if(body.sites.begin(), body.sites.end(), is_there);
      return found == body.sites.end() ? kNoSite : *found;
    };
    for (const Both<int64_t>& lines : common_lines(a.source, b.source)) {
      const Both<uint32_t> sites = {site_at(0, a, lines[0]), site_at(1, b, lines[1])};
      if (sites[0] != kNoSite && sites[1] != kNoSite) fix(sites, 1, "it is the same line of the source");
      // A line whose counterpart has no samples is not any other line.
      for (size_t index = 0; index < 2; ++index) {
        if (sites[index] != kNoSite) pairing_.sides[index].fixed[sites[index]] = true;
      }
    }
  }

  void fix(Both<uint32_t> sites, double confidence, const std::string& evidence) {
    pairing_.pair(sites, {Match::Kind::kMoved, confidence, evidence});
    for (size_t index = 0; index < 2; ++index) pairing_.sides[index].fixed[sites[index]] = true;
  }

  Pairing& pairing_;
  Both<std::vector<Body>> bodies_;
  std::map<Both<const SourceText*>, bool> unchanged_;
};

}  // namespace

void read_sources(Pairing& pairing, const Both<FindSource>& find) {
  if (find[0] && find[1]) Reader(pairing, find).run();
}

}  // namespace ingle
