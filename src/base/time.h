#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/result.h"

namespace ingle {

// A length of time, or a moment counted from the Unix epoch.
using Nanos = int64_t;

inline constexpr Nanos kMillisecond = 1'000'000;
inline constexpr Nanos kSecond = 1000 * kMillisecond;
inline constexpr Nanos kMinute = 60 * kSecond;
inline constexpr Nanos kHour = 60 * kMinute;
inline constexpr Nanos kDay = 24 * kHour;

// No accepted moment or length is further than this (about 146 years) from zero, so adding two cannot overflow.
inline constexpr Nanos kMaxTime = INT64_MAX / 2;

constexpr double to_seconds(Nanos time) {
  const Nanos whole = time / kSecond;
  return static_cast<double>(whole) + static_cast<double>(time % kSecond) / kSecond;
}

// The moments with from <= t < to.
struct TimeRange {
  Nanos from = 0;
  Nanos to = 0;

  Nanos length() const { return to - from; }
  bool holds(Nanos time) const { return from <= time && time < to; }
  bool operator==(const TimeRange&) const = default;
};

// The last multiple of `step` that is not after `time`, such as the start of its hour. Days are those of UTC.
constexpr Nanos round_down(Nanos time, Nanos step) { return time - (time % step + step) % step; }

// The time of day, behind an interface so that tests can move it.
class Clock {
 public:
  virtual ~Clock() = default;
  virtual Nanos now() const = 0;
};

const Clock& system_clock();

// For measuring and scheduling. It never steps, and its zero means nothing.
Nanos steady_now();

// Reads a length such as "10s", "1.5h" or "1h30m". The units are ms, s, m, h, d, w and y.
Result<Nanos> parse_duration(std::string_view text);

// Reads Unix seconds, "now", "now-7d", or RFC 3339. A date or time with no zone is local.
Result<Nanos> parse_time(std::string_view text, Nanos now);

// "1h30m", "2.5s": the form that parse_duration() reads.
std::string format_duration(Nanos length);

// RFC 3339 in UTC, to the second.
std::string format_time(Nanos time);

}  // namespace ingle
