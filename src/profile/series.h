// Says whose a profile is and what time it stands for. Collectors fill these in, and the store keeps them.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "base/limits.h"
#include "base/result.h"
#include "base/time.h"

namespace ingle {

inline constexpr std::string_view kDefaultTenant = "anonymous";
inline constexpr std::string_view kServiceLabel = "service_name";

// The labels of one process. They include service_name, and no value is empty.
using Labels = std::map<std::string, std::string, std::less<>>;

// Empty if there is no such label.
std::string_view label_value(const Labels& labels, std::string_view name);

// {name="value",...}, for people.
std::string format_labels(const Labels& labels);

Status check_labels(const Labels& labels, const Limits& limits);

// The profiles of one kind from one process.
struct SeriesKey {
  std::string tenant{kDefaultTenant};
  Labels labels;
  std::string name;  // "process_cpu", "memory", "mutex": tells apart sample types of the same name.
};

// A profile belongs to the time ranges that hold its start.
struct Timing {
  Nanos start = 0;
  // How long its counters were measured. Rates count this time only.
  Nanos duration = 0;
  // How long it stands for. A CPU profile of 7 s, taken every 10 s, has a duration of 7 s and an interval of 10 s.
  // After missed scrapes a heap delta has a long duration, but its gauges stand for the last interval only.
  Nanos interval = 0;

  Nanos end() const { return start + std::max(duration, interval); }

  // It starts between 1970 and 2115, and both lengths are positive and a year at most.
  bool is_valid() const {
    constexpr Nanos kYear = 366 * kDay;
    return start >= 0 && start <= kMaxTime - kYear && std::min(duration, interval) > 0 &&
           std::max(duration, interval) <= kYear;
  }
};

}  // namespace ingle
