#include "base/worker_pool.h"

#include <algorithm>
#include <chrono>
#include <optional>

#include "base/process.h"

namespace ingle {

WorkerPool::WorkerPool(size_t threads) {
  for (size_t i = 0; i < threads; ++i) threads_.emplace_back([this] { work(); });
}

WorkerPool::~WorkerPool() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void WorkerPool::submit(std::function<void()> task) {
  const std::lock_guard lock(mutex_);
  tasks_.push_back(std::move(task));
  changed_.notify_one();
}

size_t WorkerPool::waiting() const {
  const std::lock_guard lock(mutex_);
  return tasks_.size();
}

// Free memory goes back a while after a task, not at its end: in a burst of requests the next would need it again.
void WorkerPool::work() {
  using std::chrono::steady_clock;
  const auto is_called = [this] { return stopping_ || !tasks_.empty(); };
  std::optional<steady_clock::time_point> release_time;
  while (true) {
    if (release_time && steady_clock::now() >= *release_time) {
      release_memory_of_thread();
      release_time.reset();
    }
    std::unique_lock lock(mutex_);
    if (release_time && !changed_.wait_until(lock, *release_time, is_called)) continue;
    changed_.wait(lock, is_called);
    if (tasks_.empty()) return;
    const std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    task();
    if (!release_time) release_time = steady_clock::now() + kTimeToKeepFreeMemory;
  }
}

size_t core_count() { return std::max(1U, std::thread::hardware_concurrency()); }

}  // namespace ingle
