#pragma once

#include <string>

#include "profile/testing/stacks.h"
#include "store/store.h"

namespace ingle::testing {

inline constexpr Nanos kEpoch = 1'700'000'000 * kSecond;

// Ten seconds of CPU from `node` of the service "shop", starting `second` seconds after kEpoch.
Upload upload_of(const Stacks& stacks, int second, const std::string& node = "n1");

// Everything that the default tenant has stored, summed over the line trees without the help of a query.
Result<Stacks> stored_stacks(Store& store);

}  // namespace ingle::testing
