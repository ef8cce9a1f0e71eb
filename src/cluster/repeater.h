#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

#include "base/time.h"

namespace ingle::cluster {

// Runs a task again and again on a thread of its own. Destruction waits for a run that is under way, so as a member
// it comes after all that the task uses.
class Repeater {
 public:
  ~Repeater() { stop(); }

  // `task` returns the pause before its next run.
  void start(std::function<Nanos()> task, Nanos first_pause = 0);
  void stop();

 private:
  std::mutex mutex_;
  bool stopping_ = false;
  std::condition_variable stop_;
  std::thread thread_;
};

}  // namespace ingle::cluster
