// The fields that describe a profile as a whole.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/result.h"
#include "delta/delta.h"
#include "delta/layout.h"
#include "delta/tables.h"

namespace ingle::delta {

struct Times {
  int64_t stamp = 0;
  int64_t duration = 0;
};

// The nanoseconds between two profiles, or 0 if their times do not tell.
int64_t time_between(Times previous, Times current);

class Header {
 public:
  // Keeps the strings of the carried fields.
  Status read(const Layout& layout, Strings& strings, std::span<const SampleType> cumulative_types);

  size_t columns() const { return columns_; }
  std::span<const uint32_t> cumulative_columns() const { return cumulative_columns_; }
  Times times() const { return times_; }

  // Stands for the sample types in order, the period and its type. Only profiles of one shape can be subtracted.
  Key shape() const { return absorb(absorb(types_key_, period_type_key_), {period_, 0}); }

  // The fields that a delta copies as they are: all known ones but the duration.
  std::span<const Record> carried() const { return carried_; }

  size_t bytes() const { return bytes_of(cumulative_columns_) + bytes_of(carried_); }

 private:
  class Reader;

  size_t columns_ = 0;
  std::vector<uint32_t> cumulative_columns_;
  Times times_;
  Key types_key_ = {};
  Key period_type_key_ = {};
  uint64_t period_ = 0;
  std::vector<Record> carried_;
};

}  // namespace ingle::delta
