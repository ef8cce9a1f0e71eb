// A gauge's total counts time without profiles as 0, which an answer must say where that matters.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "analysis/timeline.h"

namespace ingle {

// Nothing if `average` is near the level that the profiles show.
std::optional<std::string> warning_of_low_average(const History& gauge, double average);

// For an answer that shows no average.
bool is_warning_of_low_average(std::string_view warning);

}  // namespace ingle
