#pragma once

#include <map>

#include "grafana/measure.h"

namespace ingle::grafana {

// What SelectSeries and SelectHeatmap both ask.
struct ChartQuestion {
  Question question;
  std::vector<std::string> group_by;
  double step = 0;    // Seconds.
  int64_t limit = 0;  // Of series, if it is positive.
};

// Cuts a range into numbered steps. They count from its start, or, if they are whole hours and the range is longer than
// a day, from the start of that hour, so that digests and roll-ups can be used.
class Steps {
 public:
  using Sums = std::map<int64_t, Sum>;

  // Fails if the data in the range would have too many.
  static Result<Steps> of(const Query& query, double seconds, const Limits& limits);

  Nanos origin() const { return origin_; }
  Nanos length() const { return length_; }
  Grain grain() const { return grain_; }

  // Of the step that holds `time`, or else of the last.
  int64_t number(Nanos time) const { return (std::min(time, range_.to - 1) - origin_) / length_; }
  // The last may be cut short.
  Nanos end_of(int64_t step) const { return std::min(origin_ + (step + 1) * length_, range_.to); }

  // Divides `amount` among the steps, by how much of `time` each holds. Integers are divided into integers that add up.
  void spread(Sums& sums, TimeRange time, const Sum& amount) const;

 private:
  TimeRange range_;
  Nanos origin_ = 0;
  Nanos length_ = 0;
  Grain grain_ = Grain::kProfiles;
};

// The groups in the order of their labels. With a positive `limit`, only that many with the largest sizes.
std::vector<uint32_t> largest_groups(const std::map<uint32_t, double>& sizes, const Groups& groups, int64_t limit);

}  // namespace ingle::grafana
