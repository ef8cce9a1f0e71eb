#include "record/run_times.h"

#include <cstdlib>
#include <utility>

namespace ingle::record {

Nanos RunTimes::on_turn(uint32_t tid, perf::Turn turn, Nanos time) {
  const auto known = turn == perf::Turn::kRuns ? accounts_.try_emplace(tid).first : accounts_.find(tid);
  if (known == accounts_.end()) return 0;
  Account& account = known->second;
  if (turn != perf::Turn::kRuns) run_until(account, time);
  account.running_since = turn == perf::Turn::kWaits ? 0 : time;
  if (turn == perf::Turn::kRuns || turn == perf::Turn::kWaits) return due(account);
  const Nanos rest = std::exchange(account.unsampled, 0);
  if (turn == perf::Turn::kExits) accounts_.erase(known);
  return rest;
}

// A thread has an account from the first time that it is seen to start running.
Nanos RunTimes::on_sample(uint32_t tid, Nanos period, Nanos time) {
  period_ = period;
  const auto known = accounts_.find(tid);
  if (known == accounts_.end()) return 0;
  Account& account = known->second;
  if (run_until(account, time)) account.unsampled -= period;
  account.running_since = time;
  return due(account);
}

bool RunTimes::run_until(Account& account, Nanos time) const {
  if (account.running_since <= last_loss_ || time < account.running_since) return false;
  account.unsampled += time - account.running_since;
  return true;
}

// Up to a period on each processor only waits for its sample. More than that is the kernel's time, where it may not
// be sampled, or that of ticks which a virtual machine missed.
Nanos RunTimes::due(Account& account) const {
  constexpr int kPeriods = 16;
  return std::abs(account.unsampled) < kPeriods * period_ ? 0 : std::exchange(account.unsampled, 0);
}

}  // namespace ingle::record
