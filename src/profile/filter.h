// Narrows a profile down. The patterns mean what they mean in pprof: each matches a frame by its function, its file or
// the file of its binary.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "base/pattern.h"
#include "profile/label_matcher.h"
#include "profile/profile.h"

namespace ingle {

struct Filter {
  // These choose samples.
  std::vector<LabelMatcher> where;
  std::optional<Pattern> focus;   // Those with such a frame...
  std::optional<Pattern> ignore;  // ...and with no such frame.

  // These change stacks. A sample that loses all of its frames is dropped.
  std::optional<Pattern> hide;        // Takes such frames out.
  std::optional<Pattern> show;        // Takes all other frames out.
  std::optional<Pattern> show_from;   // Starts each stack at its first such frame.
  std::optional<Pattern> prune_from;  // Ends each stack at its last such frame.

  bool changes_stacks() const { return hide || show || show_from || prune_from; }
  bool empty() const { return where.empty() && !focus && !ignore && !changes_stacks(); }
};

// The filter's patterns with their names, for parsing them from flags or parameters.
struct FilterPart {
  std::string_view name;  // "show_from"
  std::optional<Pattern> Filter::*pattern;
  std::string_view meaning;
};

inline constexpr std::array<FilterPart, 6> kFilterParts = {{
    {"focus", &Filter::focus, "Keep the samples with a frame that matches"},
    {"ignore", &Filter::ignore, "Drop the samples with a frame that matches"},
    {"hide", &Filter::hide, "Take frames that match out of the stacks"},
    {"show", &Filter::show, "Keep only the frames that match"},
    {"show_from", &Filter::show_from, "Start each stack at its first match"},
    {"prune_from", &Filter::prune_from, "End each stack at its last match"},
}};

// By NodeId: 1 if `focus` and `ignore` keep the samples of that node, or else 0.
std::vector<uint8_t> focused_nodes(const CallTree& tree, const Filter& filter);

// A pattern or label that matches nothing adds a warning.
Profile filtered(Profile profile, const Filter& filter);

// Divides every value by `work`. Integers stay integers where a whole column divides evenly.
void divide_values(Profile& profile, double work);

}  // namespace ingle
