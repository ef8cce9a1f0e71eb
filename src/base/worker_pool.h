#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace ingle {

// Runs tasks on a fixed number of threads, in the order in which they came. Destruction waits for all of them.
class WorkerPool {
 public:
  explicit WorkerPool(size_t threads);
  ~WorkerPool();

  // `task` must not throw.
  void submit(std::function<void()> task);

  // The number of tasks that have not started.
  size_t waiting() const;

 private:
  void work();

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> tasks_;
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

// The number of threads that can run at once, at least 1.
size_t core_count();

}  // namespace ingle
