#include "profile/profile.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace ingle {
namespace {

// A repeated name is given a suffix, as in "space_2", which must not change its kind.
std::string_view without_suffixes(std::string_view name) {
  while (true) {
    const size_t last = name.find_last_not_of("0123456789");
    if (last == std::string_view::npos || last + 1 == name.size() || name[last] != '_') return name;
    name = name.substr(0, last);
  }
}

}  // namespace

Kind usual_kind(std::string_view type_name) {
  type_name = without_suffixes(type_name);
  // Go's, Node's, gperftools' and Datadog's names for what is alive at one moment.
  constexpr std::array<std::string_view, 10> kGauges = {
      "goroutine", "goroutines", "goroutineleak", "threadcreate",   "threads",
      "objects",   "space",      "heap-space",    "heap-live-size", "heap-live-samples"};
  const bool gauge = type_name.starts_with("inuse_") || type_name.starts_with("inuse-") ||
                     std::find(kGauges.begin(), kGauges.end(), type_name) != kGauges.end();
  return gauge ? Kind::kGauge : Kind::kCounter;
}

Nanos nanoseconds_in(std::string_view unit) {
  if (unit == "nanoseconds" || unit == "nanosecond" || unit == "ns") return 1;
  if (unit == "microseconds" || unit == "microsecond" || unit == "us") return 1000;
  if (unit == "milliseconds" || unit == "millisecond" || unit == "ms") return kMillisecond;
  if (unit == "seconds" || unit == "second" || unit == "s") return kSecond;
  return 0;
}

Number Column::total() const {
  return std::visit(
      []<class V>(const std::vector<V>& list) -> Number { return std::accumulate(list.begin(), list.end(), V{0}); },
      values);
}

}  // namespace ingle
