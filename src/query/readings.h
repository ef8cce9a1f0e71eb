// What the views over time of profiles, metrics and requests share: readings from digests, and rows from listings.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "analysis/timeline.h"
#include "query/matches.h"

namespace ingle {

// A step below an hour means reading every listing. By default that is done for only so many totals.
inline constexpr uint64_t kMostTotalsByDefault = 500'000;

// All the profiles of a slice as one reading, with no amount.
Reading reading_of(const Slice& slice, Kind kind);
Reading reading_of(const Slice& slice, Kind kind, size_t column);

// Sorts by start. If `by_hour`, those that start in the same hour become one, so that the readings come out the same
// however the profiles lie in packs and spans.
void put_in_order(std::vector<Reading>& readings, bool by_hour);

// Reads the listings of slices. It keeps the last part open.
class RowReader {
 public:
  RowReader(const std::vector<Part>& parts, TimeRange range) : parts_(parts), range_(range) {}

  // Tells of a slice that will be read. The listings that have to be fetched then come together.
  void expect(const Slice& slice);

  // Those of its span that start in the range, without their vectors. They last until the next call.
  Result<std::span<const ProfileRow>> rows(const Slice& slice);

 private:
  const std::vector<Part>& parts_;
  TimeRange range_;
  std::unique_ptr<PartReader> reader_;
  uint32_t part_ = 0;
  std::map<uint32_t, std::vector<Piece>> expected_;  // By part.
};

}  // namespace ingle
