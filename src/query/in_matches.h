// What occurs among the matches of a query.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "query/matches.h"

namespace ingle {

// Those that some slice has, in the order of Matches::shapes.
std::vector<const Shape*> shapes_in_use(const Matches& matches);

// Those of the selector's matchers that the samples of some process must pass.
Selector matchers_on_samples(const Selector& selector, const Matches& matches);

// Of a sample's label, with commas between several. Empty if there is no such label.
std::string sample_value(const LabelSet& labels, std::string_view name);

}  // namespace ingle
