#include "formats/perf/time_order.h"

#include <algorithm>

namespace ingle::perf {

Status TimeOrder::add(const Record& record, uint64_t time) {
  if (time == 0 || time == UINT64_MAX) return replay_.play(record);
  waiting_.push_back({time, bodies_.size(), record.type, record.misc, static_cast<uint16_t>(record.body.size())});
  bodies_.append(record.body);
  newest_ = std::max(newest_, time);
  if (bodies_.size() + waiting_.size() * sizeof(Waiting) <= max_bytes_) return {};
  sort();
  return play_first((waiting_.size() + 1) / 2);
}

Status TimeOrder::end_round() { return play_until(std::exchange(newest_of_last_round_, newest_)); }

Status TimeOrder::play_until(uint64_t time) {
  sort();
  const auto is_due = [time](const Waiting& record) { return record.time <= time; };
  return play_first(std::partition_point(waiting_.begin(), waiting_.end(), is_due) - waiting_.begin());
}

void TimeOrder::sort() {
  const auto is_older = [](const Waiting& a, const Waiting& b) { return a.time < b.time; };
  if (!std::is_sorted(waiting_.begin(), waiting_.end(), is_older)) {
    std::stable_sort(waiting_.begin(), waiting_.end(), is_older);
  }
}

Status TimeOrder::play_first(size_t count) {
  const auto body_of = [this](const Waiting& record) {
    return std::string_view(bodies_).substr(record.place, record.size);
  };
  for (const Waiting& record : std::span(waiting_).first(count)) {
    INGLE_TRY(replay_.play({record.type, record.misc, body_of(record)}));
  }
  waiting_.erase(waiting_.begin(), waiting_.begin() + static_cast<ptrdiff_t>(count));
  spare_bodies_.clear();
  for (Waiting& record : waiting_) {
    spare_bodies_.append(body_of(record));
    record.place = spare_bodies_.size() - record.size;
  }
  bodies_.swap(spare_bodies_);
  return {};
}

}  // namespace ingle::perf
