#include "formats/lnt.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/text.h"
#include "formats/json_text.h"
#include "lnt/reader.h"
#include "lnt/sections.h"
#include "lnt/version1.h"
#include "profile/perf_event.h"
#include "profile/profile_builder.h"

namespace ingle {
namespace {

// It holds every 64-bit total exactly.
using Amount = long double;

constexpr Amount kWhole = 100;
constexpr std::string_view kUnnamed = "[unnamed]";

bool looks_like_version2(std::string_view start) {
  if (lnt::form_of(start) != lnt::Form::kVersion2) return false;
  // LNT's writer puts the header at offset 0, and the next section right after it.
  const bool in_order =
      start.size() >= 4 && start[1] == 0 && start[2] != 0 && (start[2] == start[3] || start[2] & 0x80);
  return in_order || (start.find("BZh") != std::string_view::npos && lnt::split_sections(start));
}

bool has_lnt_keys(const JsonKeys& keys) {
  return keys.has_outer("disassembly_format") ||
         (keys.has_outer("functions") && keys.has("instructions") && keys.has("address") && keys.has("counters"));
}

bool exceeds_whole(const lnt::Index& index) {
  std::map<std::string_view, Amount> sums;
  for (const lnt::Function& function : index.functions) {
    for (const lnt::Counter& counter : function.counters) {
      if ((sums[counter.name] += counter.value) > kWhole + 0.01) return true;
    }
  }
  return false;
}

// LNT's importer lists code that has several symbols under each of them. Where that shows in the sums, functions of
// the same length and the same values count once, under their shortest name.
std::vector<const lnt::Function*> without_aliases(const lnt::Index& index) {
  std::vector<const lnt::Function*> kept;
  kept.reserve(index.functions.size());
  for (const lnt::Function& function : index.functions) kept.push_back(&function);
  if (index.units != lnt::Units::kPercentages || !exceeds_whole(index)) return kept;
  const auto before = [](const lnt::Function* a, const lnt::Function* b) {
    if (a->length != b->length) return a->length < b->length;
    return std::lexicographical_compare(
        a->counters.begin(), a->counters.end(), b->counters.begin(), b->counters.end(),
        [](const auto& x, const auto& y) { return std::tie(x.name, x.value) < std::tie(y.name, y.value); });
  };
  std::stable_sort(kept.begin(), kept.end(), [&](const auto* a, const auto* b) {
    return before(a, b) || (!before(b, a) && a->name.size() < b->name.size());
  });
  kept.erase(std::unique(kept.begin(), kept.end(), [&](const auto* a, const auto* b) { return !before(a, b); }),
             kept.end());
  return kept;
}

// One counter's values.
struct Tally {
  std::string name;
  std::optional<Amount> total;
  bool is_percent = false;  // There is no total to turn its percentages into counts.
  std::vector<std::pair<size_t, Amount>> rows;
  Amount rounding = 0;  // How far floats and whole numbers may have moved the sum.
};

class Converter {
 public:
  explicit Converter(const lnt::Index& index) : index_(index), percentages_(index.units == lnt::Units::kPercentages) {}

  Profile convert(const std::vector<std::string>& names) && {
    std::map<std::string_view, Tally> tallies;
    for (const std::string& name : names) tallies.emplace(name, new_tally(name));
    const std::vector<const lnt::Function*> functions = without_aliases(index_);
    for (const lnt::Function* function : functions) {
      const size_t row = row_of(function->name.empty() ? kUnnamed : function->name);
      for (const lnt::Counter& counter : function->counters) count(tallies.at(counter.name), row, counter.value);
    }
    if (const size_t aliases = index_.functions.size() - functions.size(); aliases > 0) {
      out_.samples().warn(fmt::format("left out functions that are other names for the same code, {} in all", aliases));
    }
    for (const std::string& name : names) add_column(tallies.at(name));
    out_.samples().metadata().default_type = default_type();
    return std::move(out_).finish();
  }

 private:
  Tally new_tally(const std::string& name) const {
    Tally tally{.name = name, .total = lnt::total_of(index_, name)};
    tally.is_percent = percentages_ && !tally.total;
    if (tally.is_percent) tally.total = kWhole;
    return tally;
  }

  size_t row_of(std::string_view name) {
    TreeBuilder& tree = out_.tree();
    return out_.samples().row({.node = tree.child(kRoot, tree.intern(Frame{.name = tree.intern(name)}))});
  }

  void count(Tally& tally, size_t row, double value) const {
    constexpr Amount kFloatError = 0x1p-22;  // The importer divides and multiplies in floats.
    Amount amount = value;
    if (percentages_ && !tally.is_percent) {
      const Amount exact = *tally.total * amount / kWhole;
      amount = std::round(exact);
      tally.rounding += std::abs(amount - exact);
    }
    // A float holds smaller counts exactly, and a number that is no float has not been through one.
    const bool was_rounded = value > 0x1p24 && value < 0x1p127 && static_cast<float>(value) == value;
    if (percentages_ || was_rounded) tally.rounding += std::abs(amount) * kFloatError;
    tally.rows.emplace_back(row, amount);
  }

  // Makes the rows add up to the total, where they can.
  void balance(Tally& tally) {
    if (!tally.total) return;
    Amount rest = *tally.total;
    for (const auto& entry : tally.rows) rest -= entry.second;
    if (rest == 0) return;
    const auto largest = std::max_element(tally.rows.begin(), tally.rows.end(),
                                          [](const auto& a, const auto& b) { return a.second < b.second; });
    if (std::abs(rest) <= tally.rounding && largest->second + rest >= 0) {
      largest->second += rest;
    } else if (rest > 0) {
      tally.rows.emplace_back(row_of(kUnlistedFunctions), rest);
    } else {
      out_.samples().warn(fmt::format("the functions add up to more than the total of {}", in_quotes(tally.name)));
    }
  }

  void add_column(Tally& tally) {
    balance(tally);
    SampleBuilder& samples = out_.samples();
    const std::string unit(tally.is_percent ? "percent" : perf_event_unit(tally.name));
    const size_t column = samples.add_column({tally.name, unit});
    for (const auto& [row, amount] : tally.rows) {
      if (amount == std::floor(amount) && std::abs(amount) < 0x1p63) {
        samples.add(row, column, static_cast<int64_t>(amount));
      } else {
        samples.add(row, column, static_cast<double>(amount));
      }
    }
  }

  // Time if it is there, and otherwise what was counted most.
  std::string default_type() const {
    const auto rank = [](const lnt::Total& total) {
      const bool is_time = total.name.find("cycles") != std::string::npos && !total.name.starts_with("stalled");
      return std::pair(total.value > 0 && (is_time || perf_event_unit(total.name) != "count"), total.value);
    };
    const auto best = std::max_element(index_.counters.begin(), index_.counters.end(),
                                       [&](const auto& a, const auto& b) { return rank(a) < rank(b); });
    return best == index_.counters.end() ? "" : best->name;
  }

  const lnt::Index& index_;
  bool percentages_;
  ProfileBuilder out_;
};

}  // namespace

bool looks_like_lnt(std::string_view start) {
  if (lnt::form_of(start) != lnt::Form::kJson) return looks_like_version2(start);
  return find_json(start, has_lnt_keys) == start.find('{');
}

bool looks_like_lnt_version1(std::string_view start) { return lnt::starts_as_version1(start); }

Result<Profile> to_profile(const lnt::Index& index, const Limits& limits) {
  const std::vector<std::string> names = lnt::counter_names(index);
  if (names.size() > limits.max_sample_types) {
    return over_limit("the number of counters", limits.max_sample_types, "max_sample_types");
  }
  // Every function gets a value of every counter.
  if (index.functions.size() * std::max<size_t>(names.size(), 1) > limits.max_profile_frames) {
    return over_limit("the number of functions times counters", limits.max_profile_frames, "max_profile_frames");
  }
  return Converter(index).convert(names);
}

Result<Profile> read_lnt(Input& input, const Limits& limits) {
  INGLE_ASSIGN(const std::string_view blob, input.whole());
  const lnt::ReadOptions options{.max_blob_bytes = limits.max_profile_bytes,
                                 .max_expanded_bytes = limits.max_profile_bytes,
                                 .max_model_bytes = 4 * std::min(limits.max_profile_bytes, 1024 * kMiB),
                                 .admits_version1 = true};
  INGLE_ASSIGN(const lnt::Index index, lnt::read_index(blob, options));
  INGLE_ASSIGN(Profile profile, to_profile(index, limits));
  if (lnt::form_of(blob) == lnt::Form::kJson || index.functions.empty()) return profile;
  profile.warnings.insert(profile.warnings.begin(),
                          index.units == lnt::Units::kPercentages
                              ? "the values look like percentages, so counts are worked out from the totals"
                              : "the values look like counts, and not the percentages that LNT's importer writes");
  return profile;
}

}  // namespace ingle
