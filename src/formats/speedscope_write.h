#pragma once

#include <string>
#include <string_view>

#include "profile/profile.h"

namespace ingle {

// The file's "exporter". In a file that has it, each profile is a sample type of that name, and not a thread.
inline constexpr std::string_view kSpeedscopeExporter = "ingle";

// speedscope refuses negative weights. A type that has any gets a second profile, with this after its name, which
// holds their magnitudes.
inline constexpr std::string_view kSpeedscopeNegatives = " (negative)";

// One sampled profile for each sample type. That of `active`, one of the profile's columns, opens first.
std::string write_speedscope(const Profile& profile, const Column& active, std::string_view title);

}  // namespace ingle
