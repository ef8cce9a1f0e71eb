// Stands in front of glibc's allocator, so that the compression libraries are counted too. The worker has one thread.
#include "allocations.h"

#include <cstddef>

namespace {
uint64_t count = 0;
}  // namespace

uint64_t ingle::bench::allocations() { return count; }

extern "C" {

void* glibc_malloc(size_t size) __asm__("__libc_malloc");
void* glibc_calloc(size_t items, size_t size) __asm__("__libc_calloc");
void* glibc_realloc(void* old, size_t size) __asm__("__libc_realloc");
void* glibc_memalign(size_t alignment, size_t size) __asm__("__libc_memalign");

void* malloc(size_t size) { return ++count, glibc_malloc(size); }
void* calloc(size_t items, size_t size) { return ++count, glibc_calloc(items, size); }
void* realloc(void* old, size_t size) { return ++count, glibc_realloc(old, size); }
void* aligned_alloc(size_t alignment, size_t size) { return ++count, glibc_memalign(alignment, size); }
}
