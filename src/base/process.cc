#include "base/process.h"

#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

namespace ingle {

void lower_thread_priority(int niceness) {
  setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, gettid()) + niceness);
}

void release_free_memory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

}  // namespace ingle
