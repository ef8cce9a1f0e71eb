// Each thread has a timer of its own, which starts afresh in each child. A process that runs for less than one period
// therefore has no sample at all, however many like it there are. The moments at which threads start and stop running
// tell how much time the samples leave out.
#pragma once

#include <cstdint>
#include <unordered_map>

#include "base/time.h"
#include "formats/perf/replay.h"

namespace ingle::record {

// Both calls give a thread's time that no sample stands for, when it is due: as its program ends, or once there is
// much of it. It can be negative, since the kernel lets related threads swap their timers.
class RunTimes {
 public:
  Nanos on_turn(uint32_t tid, perf::Turn turn, Nanos time);
  Nanos on_sample(uint32_t tid, Nanos period, Nanos time);

  // A thread that seemed to run until then may have waited.
  void on_loss(Nanos time) { last_loss_ = time; }

 private:
  struct Account {
    Nanos running_since = 0;  // 0 while it waits, or if that is not known.
    Nanos unsampled = 0;
  };

  bool run_until(Account& account, Nanos time) const;
  Nanos due(Account& account) const;

  std::unordered_map<uint32_t, Account> accounts_;
  Nanos last_loss_ = 0;
  Nanos period_ = 10 * kMillisecond;  // Until a sample tells.
};

}  // namespace ingle::record
