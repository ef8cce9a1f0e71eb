// A digest is what summaries and timelines need to know of some profiles of one series, without their vectors.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "store/catalog.h"
#include "store/series.h"

namespace ingle {

// Shorter pauses in the data are not reported as gaps.
inline constexpr Nanos kShortestGap = kMinute;

struct Digest {
  uint32_t profiles = 0;
  uint32_t first_amount = 0;  // These three are for Digests.
  uint32_t first_run = 0;
  uint32_t run_count = 0;
  Nanos first_start = 0;
  Nanos last_start = 0;
  Nanos gauges_from = 0;  // The earliest moment that a gauge stands for.
  Nanos end = 0;
  Nanos durations = 0;  // These three are sums. A profile's length is from its start to its end.
  Nanos intervals = 0;
  Nanos lengths = 0;
  Nanos longest_interval = 0;

  bool starts_within(TimeRange range) const { return range.from <= first_start && last_start < range.to; }
  bool may_start_in(TimeRange range) const { return range.from <= last_start && first_start < range.to; }
};

// Of those profiles of a digest that came with a count of requests.
struct RequestCounts {
  uint32_t profiles = 0;
  int64_t sum = 0;
};

class Digests {
 public:
  // More could overflow the sums of their lengths.
  static constexpr size_t kMaxProfiles = 256;

  size_t size() const { return list_.size(); }
  const Digest& operator[](size_t index) const { return list_[index]; }

  // The sum of the totals of one sample type, each with its weight_of().
  const Sum& amount(const Digest& digest, size_t column) const { return amounts_[digest.first_amount + column]; }

  // The times with data, in order, and at least kShortestGap apart.
  std::span<const TimeRange> runs(const Digest& digest) const {
    return std::span(runs_).subspan(digest.first_run, digest.run_count);
  }

  RequestCounts requests(size_t index) const { return index < requests_.size() ? requests_[index] : RequestCounts(); }

  // Adds the digest of 1 to kMaxProfiles profiles, which are sorted by start.
  Status add(std::span<const ProfileRow> profiles, const Shape& shape);

  // Times are written as distances from `hour`.
  void append_to(std::string& out, size_t index, const Shape& shape, Nanos hour) const;
  void read_one(Cursor& in, const Shape& shape, Nanos hour);

  // The counts of requests of all the digests. It is no bytes if there are none, and comes last.
  void append_requests(std::string& out) const;
  void read_requests(Cursor& in);

  uint64_t memory_bytes() const;

 private:
  Digest& begin_digest(const Shape& shape);

  std::vector<Digest> list_;
  std::vector<Sum> amounts_;
  std::vector<TimeRange> runs_;
  std::vector<RequestCounts> requests_;  // By digest, up to the last that has any.
};

}  // namespace ingle
