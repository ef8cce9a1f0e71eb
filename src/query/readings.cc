#include "query/readings.h"

#include <algorithm>

namespace ingle {

Reading reading_of(const Slice& slice, Kind kind) {
  const Digest& digest = slice.digest();
  const bool gauge = kind == Kind::kGauge;
  return {.start = digest.first_start,
          .time = {gauge ? digest.gauges_from : digest.first_start, digest.end},
          .stood = gauge ? digest.intervals : digest.lengths,
          .measured = gauge ? digest.intervals : digest.durations,
          .interval = digest.longest_interval,
          .profiles = digest.profiles};
}

Reading reading_of(const Slice& slice, Kind kind, size_t column) {
  Reading reading = reading_of(slice, kind);
  reading.amount = slice.digests->amount(slice.digest(), column);
  return reading;
}

void put_in_order(std::vector<Reading>& readings, bool by_hour) {
  const auto by_start = [](const Reading& a, const Reading& b) { return a.start < b.start; };
  if (!std::is_sorted(readings.begin(), readings.end(), by_start))
    std::sort(readings.begin(), readings.end(), by_start);
  if (!by_hour) return;
  size_t size = 0;
  for (size_t i = 0; i < readings.size(); ++i) {
    if (size > 0 && readings[i].start < round_down(readings[size - 1].start, kHour) + kHour) {
      readings[size - 1].add(readings[i]);
    } else {
      readings[size++] = readings[i];
    }
  }
  readings.resize(size);
}

void RowReader::expect(const Slice& slice) {
  const Part& part = parts_[slice.part];
  if (part.pack && part.prefetch) expected_[slice.part].push_back(part.index->spans[slice.span].listing);
}

Result<std::span<const ProfileRow>> RowReader::rows(const Slice& slice) {
  for (const auto& [part, listings] : expected_) parts_[part].prefetch(listings);
  expected_.clear();
  if (!reader_ || part_ != slice.part) {
    INGLE_ASSIGN(reader_, parts_[slice.part].open());
    part_ = slice.part;
  }
  INGLE_ASSIGN(const std::span<const ProfileRow> all, reader_->profiles(slice.span, false));
  const auto first_from = [&](Nanos time) {
    return std::partition_point(all.begin(), all.end(), [&](const ProfileRow& row) { return row.timing.start < time; });
  };
  return std::span(first_from(range_.from), first_from(range_.to));
}

}  // namespace ingle
