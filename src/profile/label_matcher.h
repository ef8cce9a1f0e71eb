#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/pattern.h"
#include "profile/profile.h"

namespace ingle {

// "/users", "4096" or "4096 bytes".
std::string label_text(const SampleLabel& label);

// One condition on a label, as in Prometheus: a pattern must match the whole value, and a missing label is empty.
struct LabelMatcher {
  std::string name;
  std::string value;
  bool negated = false;
  std::optional<Pattern> pattern;  // For =~ and !~.

  // NAME=VALUE, with =, !=, =~ or !~, and no quotes.
  static Result<LabelMatcher> parse(std::string_view text);

  bool matches(std::string_view text) const { return fits(text) != negated; }

  // A label with several values fits if any of them does. A number fits with or without its unit.
  bool matches(const LabelSet& labels) const;

 private:
  bool fits(std::string_view text) const { return pattern ? pattern->matches_whole(text) : text == value; }
};

}  // namespace ingle
