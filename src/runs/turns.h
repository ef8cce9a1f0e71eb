#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>

namespace ingle::runs {

// Lets only so many threads do something at once, which bounds the memory that they take together.
class Turns {
  struct GiveBack {
    void operator()(Turns* turns) const {
      const std::lock_guard lock(turns->mutex_);
      ++turns->free_;
      turns->freed_.notify_one();
    }
  };

 public:
  explicit Turns(int at_once) : free_(at_once) {}

  // Waits for a turn, which lasts while the result lives.
  [[nodiscard]] std::unique_ptr<Turns, GiveBack> take() {
    std::unique_lock lock(mutex_);
    freed_.wait(lock, [this] { return free_ > 0; });
    --free_;
    return std::unique_ptr<Turns, GiveBack>(this);
  }

 private:
  std::mutex mutex_;
  std::condition_variable freed_;
  int free_;
};

}  // namespace ingle::runs
