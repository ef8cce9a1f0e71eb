#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "profile/series.h"

namespace re2 {
class RE2;
}

namespace ingle {

// Picks series by their labels, in Prometheus's syntax: {service_name="shop",node=~"n[0-4]",version!="v1"}.
// A regular expression must match the whole value, a missing label counts as empty, and __name__ is the name of the
// profile. The default selector picks everything.
class Selector {
 public:
  // A failure points at the place.
  static Result<Selector> parse(std::string_view text);

  bool matches(const Labels& labels, std::string_view profile_name) const;

  // The one service that it can match, or empty if it can match several.
  std::string_view service() const;

 private:
  class Parser;

  struct Matcher {
    std::string name;
    std::string value;
    bool negated = false;
    std::shared_ptr<const re2::RE2> pattern;  // Null for = and !=.
  };

  std::vector<Matcher> matchers_;
};

}  // namespace ingle
