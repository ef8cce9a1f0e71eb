// The views of a comparison that are drawn with characters.
#pragma once

#include <string>

#include "report/comparison.h"

namespace ingle {

// A differential flame graph, with callers above callees.
std::string flame_drawing(const Comparison& comparison, Screen screen);

// The call tree, with a bar for each side.
std::string sides_drawing(const Comparison& comparison, size_t limit, Screen screen);

std::string listings_drawing(const Comparison& comparison, Screen screen);

}  // namespace ingle
