#pragma once

#include <cstdint>
#include <optional>

#include "profile/lazy_stacks.h"
#include "profile/series.h"

namespace ingle {

// The largest count of requests in one upload. Those of a whole span then still fit 64 bits.
inline constexpr int64_t kMostRequests = 1'000'000'000'000'000;

// A profile on its way into the store.
struct Upload {
  SeriesKey series;
  Timing timing;
  uint64_t body_hash = 0;           // The fingerprint() of what was sent.
  std::optional<int64_t> requests;  // Served in the profile's time, if known.
  Profile profile;
  std::shared_ptr<const LazyStacks> stacks;  // As in a LazyProfile.
};

enum class Receipt {
  kStored,
  kResend,  // The same series, start and body were there already, and nothing changed.
};

}  // namespace ingle
