#include "store/digest.h"

#include <algorithm>

#include "base/number_bytes.h"

namespace ingle {

Status Digests::add(std::span<const ProfileRow> profiles, const Shape& shape) {
  Digest& digest = begin_digest(shape);
  digest.profiles = static_cast<uint32_t>(profiles.size());
  digest.first_start = profiles.front().timing.start;
  digest.last_start = profiles.back().timing.start;
  digest.gauges_from = kMaxTime;
  for (const ProfileRow& profile : profiles) {
    const Timing& timing = profile.timing;
    if (!timing.is_valid()) return damaged("the time of a profile");
    digest.gauges_from = std::min(digest.gauges_from, timing.end() - timing.interval);
    digest.durations += timing.duration;
    digest.intervals += timing.interval;
    digest.lengths += timing.end() - timing.start;
    digest.longest_interval = std::max(digest.longest_interval, timing.interval);
    if (digest.run_count == 0 || timing.start - digest.end >= kShortestGap) {
      runs_.push_back({timing.start});
      ++digest.run_count;
    }
    runs_.back().to = digest.end = std::max(digest.end, timing.end());
    if (profile.requests) {
      requests_.resize(list_.size());
      RequestCounts& counts = requests_.back();
      ++counts.profiles;
      if (__builtin_add_overflow(counts.sum, *profile.requests, &counts.sum)) return damaged("a count of requests");
    }

    Cursor totals(profile.totals);
    for (size_t column = 0; column < shape.types.size(); ++column) {
      amounts_[digest.first_amount + column].add(read_number(totals), weight_of(shape.types[column].kind, timing));
    }
    if (totals.failed() || !totals.at_end()) return damaged("the total of a profile");
  }
  return {};
}

void Digests::append_to(std::string& out, size_t index, const Shape& shape, Nanos hour) const {
  const Digest& digest = list_[index];
  append_varint(out, digest.profiles);
  append_varint(out, digest.run_count);
  Nanos last = hour;
  for (const TimeRange& run : runs(digest)) {
    append_nanos(out, run.from - last);
    append_nanos(out, run.length());
    last = run.to;
  }
  for (const Nanos value :
       {digest.end - digest.last_start, digest.gauges_from - digest.first_start, digest.lengths,
        digest.lengths - digest.durations, digest.lengths - digest.intervals, digest.longest_interval}) {
    append_nanos(out, value);
  }
  for (size_t column = 0; column < shape.types.size(); ++column) append_sum(out, amount(digest, column));
}

void Digests::read_one(Cursor& in, const Shape& shape, Nanos hour) {
  Digest& digest = begin_digest(shape);
  digest.profiles = static_cast<uint32_t>(in.varint_below(kMaxProfiles + 1));
  digest.run_count = static_cast<uint32_t>(in.varint_below(digest.profiles + 1));
  if (digest.run_count == 0) in.give_up();
  digest.end = hour;
  for (uint32_t i = 0; i < digest.run_count; ++i) {
    const Nanos from = digest.end + read_nanos(in);
    digest.end = from + read_nanos(in);
    runs_.push_back({from, digest.end});
    if (i == 0) digest.first_start = from;
  }
  digest.last_start = digest.end - read_nanos(in);
  digest.gauges_from = digest.first_start + read_nanos(in);
  digest.lengths = read_nanos(in);
  digest.durations = digest.lengths - read_nanos(in);
  digest.intervals = digest.lengths - read_nanos(in);
  digest.longest_interval = read_nanos(in);
  for (size_t column = 0; column < shape.types.size(); ++column) amounts_[digest.first_amount + column] = read_sum(in);
}

void Digests::append_requests(std::string& out) const {
  if (requests_.empty()) return;
  append_varint(out, requests_.size());
  for (const RequestCounts& counts : requests_) {
    append_varint(out, counts.profiles);
    if (counts.profiles > 0) append_varint(out, zigzag(counts.sum));
  }
}

void Digests::read_requests(Cursor& in) {
  if (in.at_end()) return;
  requests_.resize(in.varint_below(list_.size() + 1));
  for (size_t index = 0; index < requests_.size(); ++index) {
    requests_[index].profiles = static_cast<uint32_t>(in.varint_below(list_[index].profiles + 1));
    if (requests_[index].profiles > 0) requests_[index].sum = in.signed_varint();
  }
}

uint64_t Digests::memory_bytes() const {
  return list_.capacity() * sizeof(Digest) + amounts_.capacity() * sizeof(Sum) + runs_.capacity() * sizeof(TimeRange) +
         requests_.capacity() * sizeof(RequestCounts);
}

Digest& Digests::begin_digest(const Shape& shape) {
  list_.push_back(
      {.first_amount = static_cast<uint32_t>(amounts_.size()), .first_run = static_cast<uint32_t>(runs_.size())});
  amounts_.resize(amounts_.size() + shape.types.size());
  return list_.back();
}

}  // namespace ingle
