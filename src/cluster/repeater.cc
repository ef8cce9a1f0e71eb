#include "cluster/repeater.h"

#include <chrono>

#include "base/out_of_memory.h"

namespace ingle::cluster {

void Repeater::start(std::function<Nanos()> task, Nanos first_pause) {
  thread_ = std::thread([this, task = std::move(task), pause = first_pause]() mutable {
    std::unique_lock lock(mutex_);
    while (!stop_.wait_for(lock, std::chrono::nanoseconds(pause), [this] { return stopping_; })) {
      lock.unlock();
      pause = catching_out_of_memory([&]() -> Result<Nanos> { return task(); }).value_or(kSecond);
      lock.lock();
    }
  });
}

void Repeater::stop() {
  std::unique_lock lock(mutex_);
  stopping_ = true;
  lock.unlock();
  stop_.notify_all();
  if (thread_.joinable()) thread_.join();
}

}  // namespace ingle::cluster
