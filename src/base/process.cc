#include "base/process.h"

#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

namespace ingle {

void lower_thread_priority(int niceness) {
  setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, gettid()) + niceness);
}

void keep_little_free_memory() {
#ifdef __GLIBC__
  mallopt(M_MMAP_THRESHOLD, 6 << 20);
  mallopt(M_TRIM_THRESHOLD, 24 << 20);
#endif
}

void release_free_memory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

}  // namespace ingle
