// A comparison for a terminal, for a pull request, for programs and as a file. See docs/compare.md.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "analysis/flame_graph.h"
#include "base/json_writer.h"
#include "compare/comparison.h"

namespace ingle {

// One target, held against the base.
struct Attempt {
  std::string name;
  Comparison comparison;
};

struct ComparisonReport {
  std::span<const Attempt> attempts;  // At least one.
  std::optional<double> gate;         // The rise that fails it, as a part of the base.
  size_t limit = 0;                   // Of the rows of each table. 0 is all.
};

// What stands between the heading and the matches.
enum class ComparisonView { kFindings, kFlame, kSides, kListings };

struct Screen {
  size_t columns = 100;
  bool colour = false;
};

std::string comparison_text(const ComparisonReport& report, ComparisonView view, Screen screen);
std::string comparison_markdown(const ComparisonReport& report);
std::string comparison_json(const ComparisonReport& report);

// These need the joint profile. The title says what was compared with what.
std::string comparison_svg(const Comparison& comparison, const std::string& title);
std::string comparison_html(const Comparison& comparison, const std::string& title);
std::string difference_graph_json(const Comparison& comparison, const FlameOptions& options);

std::string comparison_title(const std::string& base, const std::string& target);

// Such as "the total rose by 12.1% ± 3.0% per run, which is more than the 5% allowed".
std::string gate_sentence(const Comparison& comparison, double most);

// One line for each of the heaviest matches of a merge, and one for the rest.
std::vector<std::string> match_notes(const std::vector<Match>& matches);

// The field "matches".
void write_matches(JsonWriter& json, const std::vector<Match>& matches);

}  // namespace ingle
