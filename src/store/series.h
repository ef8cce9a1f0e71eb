// A series is the profiles of one shape from one process.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/cursor.h"
#include "base/result.h"
#include "profile/profile.h"
#include "profile/series.h"

namespace ingle {

// What profiles must share for their vectors to line up.
struct Shape {
  std::string name;  // "process_cpu", "memory"
  std::vector<SampleType> types;
  Period period;
  // The names of the labels on its samples, sorted. Past kMaxSampleKeys there is only an empty one, which stands for
  // any.
  std::vector<std::string> sample_keys;

  static constexpr size_t kMaxSampleKeys = 32;

  bool may_have_sample_key(std::string_view key) const;
  auto operator<=>(const Shape&) const = default;
};

struct Series {
  Labels labels;
  Shape shape;
};

void append_shape(std::string& out, const Shape& shape);
Shape read_shape(Cursor& in);

// Equal series give equal bytes, so the description serves as their key.
std::string encode_series(const Series& series);
Result<Series> decode_series(std::string_view description);

// A gauge counts for as long as it stands for, and is later divided by the time that was asked about.
inline int64_t weight_of(Kind kind, const Timing& timing) { return kind == Kind::kGauge ? timing.interval : 1; }

// "`what` is damaged", as a kInternal failure.
Failure damaged(std::string_view what);

}  // namespace ingle
