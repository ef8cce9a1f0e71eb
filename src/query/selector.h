#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "profile/label_matcher.h"
#include "profile/series.h"

namespace ingle {

inline constexpr std::string_view kProfileNameLabel = "__name__";

// Picks samples by their labels, in Prometheus's syntax: {service_name="shop",node=~"n[0-4]",endpoint!="login"}.
// A label is looked for on the process, and then on the sample. __name__ is the kind of profile, such as "mutex".
// The default selector picks everything.
struct Selector {
  static constexpr size_t kMaxMatchers = 64;

  std::vector<LabelMatcher> matchers;

  // A failure points at the place.
  static Result<Selector> parse(std::string_view text);

  // Of Prometheus series: NAME, NAME{...} or {"NAME",...}. The name becomes a matcher on __name__.
  static Result<Selector> parse_series(std::string_view text);

  // The one service that it can match, or empty if it can match several.
  std::string_view service() const;

  // As parse() reads it.
  std::string text() const;
};

}  // namespace ingle
