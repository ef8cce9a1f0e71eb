// Work for perf to record. Build it with: cc -O1 -fno-omit-frame-pointer -pthread
//
//   work all MS             a second thread, a forked child, and a child that execs, each busy for MS milliseconds
//   work children N US MS   N children named "helper", one after another, each busy for US microseconds, and then the
//                           parent for MS milliseconds. It prints the CPU time of the children in nanoseconds.
#define _GNU_SOURCE
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define FUNCTION __attribute__((noinline, noclone))

static long cpu_micros(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static inline __attribute__((always_inline)) void spin(long micros) {
  for (const long end = cpu_micros() + micros; cpu_micros() < end;) {
    for (volatile int i = 0; i < 10000; ++i) {
    }
  }
}

FUNCTION void in_parent(long micros) { spin(micros); }
FUNCTION void in_thread(long micros) { spin(micros); }
FUNCTION void in_fork(long micros) { spin(micros); }
FUNCTION void in_helper(long micros) { spin(micros); }

FUNCTION void touch_pages(void) {
  enum { kBytes = 1 << 20 };
  volatile char* pages = mmap(NULL, kBytes, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  for (int at = 0; at < kBytes; at += 4096) pages[at] = 1;
}

static void* run_thread(void* micros) {
  prctl(PR_SET_NAME, "worker 1");
  in_thread(*(long*)micros);
  return NULL;
}

static void run_helper(const char* self, long micros) {
  char text[32];
  snprintf(text, sizeof text, "%ld", micros);
  if (fork() == 0) _exit(execl(self, self, "helper", text, NULL));
  wait(NULL);
}

int main(int argc, char** argv) {
  if (argc == 3 && strcmp(argv[1], "helper") == 0) {
    prctl(PR_SET_NAME, "helper");
    in_helper(atol(argv[2]));
  } else if (argc == 3 && strcmp(argv[1], "all") == 0) {
    long micros = 1000 * atol(argv[2]);
    pthread_t thread;
    pthread_create(&thread, NULL, run_thread, &micros);
    in_parent(micros);
    touch_pages();
    pthread_join(thread, NULL);
    if (fork() == 0) {
      in_fork(micros);
      _exit(0);
    }
    run_helper(argv[0], micros);
    wait(NULL);
  } else if (argc == 5 && strcmp(argv[1], "children") == 0) {
    for (long left = atol(argv[2]); left > 0; --left) run_helper(argv[0], atol(argv[3]));
    in_parent(1000 * atol(argv[4]));
    struct rusage used;
    getrusage(RUSAGE_CHILDREN, &used);
    printf("%ld\n", (used.ru_utime.tv_sec + used.ru_stime.tv_sec) * 1000000000 +
                        (used.ru_utime.tv_usec + used.ru_stime.tv_usec) * 1000);
  } else {
    return 2;
  }
  return 0;
}
