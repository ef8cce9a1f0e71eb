#include "profile/summary.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"

namespace ingle {
namespace {

bool has_values(const Column& column) {
  return std::visit(
      [](const auto& list) { return std::any_of(list.begin(), list.end(), [](auto v) { return v != 0; }); },
      column.values);
}

const Column* default_column(const Profile& profile) {
  const Column* best = nullptr;
  int best_score = 0;
  for (const Column& column : profile.columns) {
    const bool named = !column.type.name.empty() && column.type.name == profile.metadata.default_type;
    const int score = (has_values(column) ? 2 : 0) + (named ? 1 : 0);
    if (score < best_score) continue;
    best = &column;
    best_score = score;
  }
  return best;
}

}  // namespace

Summary summarize(const Profile& profile, const Column& column) {
  return {.type = column.type, .total = column.total(), .profiles = column.profiles, .warnings = profile.warnings};
}

Summary narrowed(Summary whole, Number total) {
  if (whole.coverage && whole.coverage->rate) {
    *whole.coverage->rate *= as_double(whole.total) == 0 ? 0 : as_double(total) / as_double(whole.total);
  }
  whole.total = total;
  return whole;
}

std::vector<TypeTotal> type_totals(const Profile& profile) {
  std::vector<TypeTotal> totals;
  totals.reserve(profile.columns.size());
  for (const Column& column : profile.columns) totals.push_back({column.type, column.total()});
  return totals;
}

Result<const Column*> choose_column(const Profile& profile, std::string_view name) {
  if (profile.columns.empty()) return fail(Fault::kBadInput, "the profile has no sample types");
  if (name.empty()) return default_column(profile);
  std::vector<std::string> names;
  for (const Column& column : profile.columns) {
    if (column.type.name == name) return &column;
    names.push_back(printable(column.type.name));
  }
  const auto guess = closest_word(name, names);
  return fail(Fault::kUsage, fmt::format("there is no sample type {}{}; the profile has {}", in_quotes(name),
                                         guess ? fmt::format(" (did you mean {}?)", *guess) : "", join(names, ", ")));
}

}  // namespace ingle
