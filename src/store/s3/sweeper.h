#pragma once

#include <condition_variable>
#include <thread>

#include "store/s3/objects.h"

namespace ingle::s3 {

// Deletes the objects that nothing lists. Any number of nodes may sweep at once, and be paused at any point.
class Sweeper {
 public:
  // `metrics` may be null.
  Sweeper(Objects& objects, Nanos keep_unlisted, Metrics* metrics)
      : objects_(objects), keep_unlisted_(keep_unlisted), metrics_(metrics) {}
  ~Sweeper();

  // Runs rounds on a thread of its own, until stop() or its destruction.
  void start();
  void stop();

  // For one thread at a time.
  Status run_round();

 private:
  void keep_sweeping();
  Status find_strays();
  Status delete_due();
  Status delete_object(const Ledger::Condemned& condemned);
  Status tidy_cache();

  Objects& objects_;
  Nanos keep_unlisted_;
  Metrics* metrics_;
  Nanos next_tidying_ = 0;
  std::mutex mutex_;  // Held to set the next.
  std::atomic<bool> stopping_ = false;
  std::condition_variable stop_;
  std::thread thread_;
};

}  // namespace ingle::s3
