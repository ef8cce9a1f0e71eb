// These profiles have no stacks, by which compare/ tells a renamed function. They have its code instead.
#include <algorithm>
#include <map>
#include <utility>

#include "assembly/correspondence.h"
#include "assembly/functions.h"
#include "base/hash.h"
#include "base/text.h"
#include "compare/family.h"
#include "compare/line_diff.h"
#include "symbols/demangle.h"
#include "symbols/short_name.h"

namespace ingle::assembly {
namespace {

constexpr size_t kNotFound = std::string_view::npos;
// Renames are looked for among so many of a side's hottest functions that have no partner yet.
constexpr size_t kMostStrays = 48;
constexpr uint64_t kMostStrayInstructions = 250'000;  // Of those together.
// Short functions look alike by chance.
constexpr uint64_t kFewestInstructions = 8;
constexpr uint64_t kMostInstructions = 50'000;

// LNT's importer takes names from objdump's table of symbols, along with the column before them: "GLIBCXX_3.4 ",
// "(GLIBC_2.2.5) ", "Base " or ".hidden ".
std::string_view without_version(std::string_view name) {
  while (true) {
    const std::string_view word = name.substr(0, name.find(' '));
    const bool is_version = word.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.()") == kNotFound &&
                            word.find_first_of("_.") != kNotFound && !word.ends_with("()");
    if (word.size() == name.size() || !(is_version || word == "Base" || word == ".hidden" || word == ".protected"))
      return name.ends_with("@plt") ? name : name.substr(0, name.find('@'));
    name = trim(name.substr(word.size()));
  }
}

std::string plain_name(std::string_view name) {
  name = without_version(name);
  return demangle(name).value_or(std::string(name));
}

// A function's cold part is not the function.
std::string unmarked_name(std::string_view name) {
  const std::string plain = plain_name(name);
  const std::string_view bare = without_clone_marks(plain);
  return without_major_version(bare) + (plain.find(".cold", bare.size()) == kNotFound ? "" : ".cold");
}

std::string family_name(std::string_view name) { return split_name(unmarked_name(name)).family; }

class Matcher {
 public:
  explicit Matcher(const Both<ProfileReader>& profiles)
      : profiles_(profiles),
        order_{lnt::hottest_first(*profiles[0].index), lnt::hottest_first(*profiles[1].index)},
        partners_(order_[0].size(), order_[1].size()),
        kinds_(order_[0].size(), FunctionMatch::kAlone) {}

  std::vector<FunctionMatch> run() {
    join_by_key([](std::string_view name) { return std::string(name); }, FunctionMatch::kSame);
    join_by_key(plain_name, FunctionMatch::kRespelt);
    join_by_key(unmarked_name, FunctionMatch::kRespelt);
    join_by_key(family_name, FunctionMatch::kRespelt);
    join_by_code();
    join_by_key([](std::string_view name) { return without_arguments(family_name(name)); }, FunctionMatch::kRenamed);
    std::vector<FunctionMatch> matches;
    for (const Pair& at : partners_.list())
      matches.push_back({at, at[0] == kNone ? FunctionMatch::kAlone : kinds_[at[0]]});
    return matches;
  }

 private:
  const lnt::Function& function(size_t side, uint32_t at) const { return profiles_[side].index->functions[at]; }

  // Hottest first.
  std::vector<uint32_t> strays(size_t side) const {
    std::vector<uint32_t> found;
    for (const size_t at : order_[side]) {
      if (partners_.of[side][at] == kNone) found.push_back(static_cast<uint32_t>(at));
    }
    return found;
  }

  void join(const Pair& pair, FunctionMatch::Kind kind) {
    partners_.join(pair);
    kinds_[pair[0]] = kind;
  }

  // Several spellings of one name go by their heat. Several overloads are left alone.
  void join_by_key(std::string (*key_of)(std::string_view), FunctionMatch::Kind kind) {
    std::map<std::string, Both<std::vector<uint32_t>>> groups;
    for (size_t side = 0; side < 2; ++side) {
      for (const uint32_t at : strays(side)) groups[key_of(function(side, at).name)][side].push_back(at);
    }
    for (const auto& [key, group] : groups) {
      if (kind == FunctionMatch::kRenamed && (key.empty() || group[0].size() > 1 || group[1].size() > 1)) continue;
      for (size_t i = 0; i < std::min(group[0].size(), group[1].size()); ++i) join({group[0][i], group[1][i]}, kind);
    }
  }

  // Pairs of neighbouring shapes. Empty if the code cannot be read.
  const Shingles& shingles(size_t side, uint32_t at) {
    const auto [entry, is_new] = shingles_[side].try_emplace(at);
    if (!is_new) return entry->second;
    const Result<lnt::Code> code = profiles_[side].code(at);
    if (!code) return entry->second;
    uint64_t before = 0;
    for (const Instruction& instruction : decode(*code).instructions) {
      if (!instruction.is_padding)
        entry->second.push_back(hash_words(std::exchange(before, instruction.shape), instruction.shape));
    }
    std::sort(entry->second.begin(), entry->second.end());
    return entry->second;
  }

  // 0 if they are not one function. The more alike their names are, the more their code may differ.
  double likeness(const Pair& pair) {
    const lnt::Function& first = function(0, pair[0]);
    const lnt::Function& second = function(1, pair[1]);
    if (std::max(first.length, second.length) > 2 * std::min(first.length, second.length)) return 0;
    const double by_name = name_likeness(plain_name(first.name), plain_name(second.name));
    const double score = text_likeness(shingles(0, pair[0]), shingles(1, pair[1])) + 0.3 * by_name;
    return score >= 0.75 ? score : 0;
  }

  std::vector<uint32_t> worth_reading(size_t side) const {
    std::vector<uint32_t> found;
    uint64_t instructions = 0;
    for (const uint32_t at : strays(side)) {
      const uint64_t length = function(side, at).length;
      if (length < kFewestInstructions || length > kMostInstructions) continue;
      if (found.size() == kMostStrays || (instructions += length) > kMostStrayInstructions) break;
      found.push_back(at);
    }
    return found;
  }

  // Each must be clearly the other's best, since the instances of a template have the same code.
  void join_by_code() {
    constexpr double kLead = 0.05;
    const Both<std::vector<uint32_t>> open = {worth_reading(0), worth_reading(1)};
    std::map<Pair, double> scores;
    for (const uint32_t first : open[0]) {
      for (const uint32_t second : open[1]) {
        if (const double score = likeness({first, second}); score > 0) scores[{first, second}] = score;
      }
    }
    for (const auto& entry : scores) {
      const auto is_rival = [&](const auto& other) {
        return (other.first[0] == entry.first[0]) != (other.first[1] == entry.first[1]) &&
               other.second + kLead > entry.second;
      };
      if (std::none_of(scores.begin(), scores.end(), is_rival)) join(entry.first, FunctionMatch::kRenamed);
    }
  }

  const Both<ProfileReader>& profiles_;
  Both<std::vector<size_t>> order_;
  Partners partners_;
  std::vector<FunctionMatch::Kind> kinds_;  // By the base's function.
  Both<std::map<uint32_t, Shingles>> shingles_;
};

}  // namespace

std::string_view name_of(FunctionMatch::Kind kind) {
  constexpr std::array<std::string_view, 4> kNames = {"", "same", "respelt", "renamed"};
  return kNames[kind];
}

std::vector<FunctionMatch> match_functions(const Both<ProfileReader>& profiles) { return Matcher(profiles).run(); }

}  // namespace ingle::assembly
