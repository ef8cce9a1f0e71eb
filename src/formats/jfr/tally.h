// The sums of a recording's events, class by class, and the sample types that they become.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/id_index.h"
#include "base/limits.h"
#include "profile/sample_builder.h"

namespace ingle::jfr {

// One sample type, as far as one event class feeds it.
struct Measure {
  SampleType type;
  // 0 for the class's own count and weights. Otherwise it is a usual type such as "cpu", which several samplers may
  // have measured at once: only those of the highest rank in the recording count.
  int rank = 0;
  std::vector<Sum> sums;  // By row. It may be short.

  void add(size_t row, Number value) {
    if (sums.size() <= row) sums.resize(row + 1);
    sums[row].add(value);
  }
};

// It keeps rows of its own, since most classes have few of the recording's stacks, and many turn out to have none.
struct EventTally {
  size_t row(Sample sample);
  // The position of the measure of that name, which is added if it is new.
  size_t measure(SampleType type, int rank = 0);

  std::vector<Sample> samples;
  std::vector<Measure> measures;  // The first is the count.
  uint64_t events = 0;
  int64_t chunks = 0;  // That had such events.
  bool is_wanted = false;
  IdIndex index;
};

using Tallies = std::map<std::string, EventTally>;

// Adds the columns and their values, and names the default one.
Status add_columns(const Tallies& tallies, bool prefer_wall, const Limits& limits, SampleBuilder& out);

}  // namespace ingle::jfr
