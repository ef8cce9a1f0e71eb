// Values for people to read.
#pragma once

#include <string>
#include <string_view>

#include "base/number.h"

namespace ingle {

// Times and bytes get a fitting unit and three digits: "1.25 s", "48.0 MiB". Others stay whole: "1,234,567".
std::string format_quantity(Number value, std::string_view unit);

// "12.5%", or "-" if `whole` is zero.
std::string format_share(Number part, Number whole);

// "1 profile", "1,200 profiles".
std::string format_count(uint64_t count, std::string_view noun);

}  // namespace ingle
