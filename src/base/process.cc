#include "base/process.h"

#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstdlib>
#include <mutex>

namespace ingle {
namespace {

[[maybe_unused]] constexpr int kMostKeptByThread = 24 << 20;
[[maybe_unused]] bool keeps_little = false;

}  // namespace

void lower_thread_priority(int niceness) {
  setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, gettid()) + niceness);
}

void keep_little_free_memory() {
#ifdef __GLIBC__
  mallopt(M_MMAP_THRESHOLD, 6 << 20);
  mallopt(M_TRIM_THRESHOLD, kMostKeptByThread);
  keeps_little = true;
#endif
}

void release_free_memory() {
#ifdef __GLIBC__
  release_memory_of_thread();
  malloc_trim(0);
#endif
}

// malloc_trim leaves the free end of each thread's arena alone. glibc gives that back only when a block of 64 KiB or
// more is freed there, and only if it is over the threshold.
void release_memory_of_thread() {
#ifdef __GLIBC__
  if (!keeps_little) return;
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  mallopt(M_TRIM_THRESHOLD, 0);
  void* volatile block = std::malloc(size_t{64} << 10);  // The compiler would drop an unused block.
  std::free(block);
  mallopt(M_TRIM_THRESHOLD, kMostKeptByThread);
#endif
}

void release_memory_of_thread_if_due() {
  thread_local std::chrono::steady_clock::time_point due;
  const auto now = std::chrono::steady_clock::now();
  if (now < due) return;
  due = now + kTimeToKeepFreeMemory;
  release_memory_of_thread();
}

}  // namespace ingle
