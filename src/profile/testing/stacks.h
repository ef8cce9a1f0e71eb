// Profiles to and from a form that is easy to write and compare in tests.
#pragma once

#include <map>
#include <random>
#include <string>

#include "profile/profile.h"

namespace ingle::testing {

// Values by stack. A stack is "root;caller:12;leaf", with optional line numbers, and may end in " key=value".
using Stacks = std::map<std::string, int64_t>;

Profile profile_of(const Stacks& stacks, const SampleType& type = {"cpu", "nanoseconds"});

// The reverse of profile_of(). Zeros are left out, and fractions are rounded.
Stacks stacks_of(const Profile& profile, size_t column = 0);

// Recursive stacks over a few functions, with lines and labels.
Stacks random_stacks(std::mt19937& random, int count);

}  // namespace ingle::testing
