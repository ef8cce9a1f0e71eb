// Folded text has bare counts. Its sender says what they are by a name such as "cpu" or "inuse_space".
#pragma once

#include <string>
#include <string_view>

#include "base/result.h"
#include "profile/profile.h"

namespace ingle {

struct CountType {
  std::string_view name;  // As Pyroscope's clients end an application's name.
  std::string_view profile_name;
  std::string_view type;
  std::string_view unit;
  bool sampled_time = false;  // Each count is one period of the sample rate.
};

inline constexpr double kUsualSampleRate = 100;

// Fails with the list of names.
Result<const CountType*> count_type_named(std::string_view name);

// Samples a second. Empty and 0 mean the usual rate.
Result<double> parse_sample_rate(std::string_view text);

// Makes the profile's only column one of that type.
Profile with_count_type(Profile profile, const CountType& type, double sample_rate);

}  // namespace ingle
