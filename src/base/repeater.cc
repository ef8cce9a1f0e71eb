#include "base/repeater.h"

#include <chrono>

#include "base/out_of_memory.h"
#include "base/process.h"

namespace ingle {

void Repeater::start(std::function<Nanos()> task, Nanos first_pause) {
  thread_ = std::thread([this, task = std::move(task), pause = first_pause]() mutable {
    if (niceness_ != 0) lower_thread_priority(niceness_);
    std::unique_lock lock(mutex_);
    while (!stop_.wait_for(lock, std::chrono::nanoseconds(pause), [this] { return is_stopping(); })) {
      lock.unlock();
      pause = catching_out_of_memory([&]() -> Result<Nanos> { return task(); }).value_or(kSecond);
      release_memory_of_thread_if_due();
      lock.lock();
    }
  });
}

void Repeater::ask_to_stop() {
  const std::lock_guard lock(mutex_);
  stopping_ = true;
  stop_.notify_all();
}

void Repeater::stop() {
  ask_to_stop();
  if (thread_.joinable()) thread_.join();
}

}  // namespace ingle
