#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "formats/perf/replay.h"

namespace ingle::perf {

// perf copies the buffers of the processors one after another, in rounds, so a sample can come before the mapping that
// it needs. This holds records back until nothing older can follow.
class TimeOrder {
 public:
  // With more than `max_bytes` waiting, the older half is played.
  TimeOrder(Replay& replay, uint64_t max_bytes) : replay_(replay), max_bytes_(max_bytes) {}

  // A record with no time is played at once.
  Status add(const Record& record, uint64_t time);

  // Nothing after the end of a round is older than the newest record of the round before.
  Status end_round();

  Status play_until(uint64_t time);

 private:
  struct Waiting {
    uint64_t time = 0;
    size_t place = 0;  // Of its body in bodies_.
    uint32_t type = 0;
    uint16_t misc = 0;
    uint16_t size = 0;
  };

  void sort();
  Status play_first(size_t count);

  Replay& replay_;
  const uint64_t max_bytes_;
  std::vector<Waiting> waiting_;
  std::string bodies_;
  std::string spare_bodies_;
  uint64_t newest_ = 0;
  uint64_t newest_of_last_round_ = 0;
};

}  // namespace ingle::perf
