#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "store/series.h"

namespace ingle {

// A sample type of one kind of profile, such as "delay" of "mutex".
struct ProfileType {
  std::string profile_name;
  SampleType sample_type;

  auto operator<=>(const ProfileType&) const = default;

  // Its column in the profiles of that shape, if they have it.
  std::optional<size_t> column_in(const Shape& shape) const;
};

// Each type once, sorted by profile name and then as the profiles list them.
std::vector<ProfileType> profile_types(std::span<const Shape* const> shapes);

// A type can be spelled "TYPE", "NAME:TYPE" or "NAME:TYPE:UNIT". This is the shortest spelling that none of the
// others in `all` shares.
std::string short_name(const ProfileType& type, std::span<const ProfileType> all);

// The same, but never as short as "TYPE", so that it stays clear in a wider selection.
std::string full_name(const ProfileType& type, std::span<const ProfileType> all);

// The type of that spelling, or nothing. An empty one means CPU time, or else the last type of the first profile.
// Fails if the spelling fits several.
Result<std::optional<ProfileType>> find_type(std::string_view spelling, std::span<const ProfileType> all);

}  // namespace ingle
