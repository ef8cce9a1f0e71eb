// Spends time and memory in two threads. The README says how it is recorded.
#include <pthread.h>
#include <stdlib.h>

static void* volatile kept;

static void* keep(void* unused) {
  for (int i = 0; i < 40; ++i) kept = malloc(100000);
  return unused;
}

static void churn(void) {
  for (int i = 0; i < 20; ++i) free(kept = malloc(800000));
}

static void spin(void) {
  for (volatile long i = 0; i < 100000000; ++i) continue;
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, keep, NULL);
  pthread_join(thread, NULL);
  keep(NULL);
  churn();
  spin();
}
