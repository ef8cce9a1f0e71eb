// The binary's own `new`; the library leaves that to its host. It counts towards base/work_memory.h. And large blocks
// get huge pages where the kernel gives them on request: trees and tables are read all over, and with small pages much
// of their time goes to finding the page.
#include <malloc.h>
#include <sys/mman.h>

#include <cstdint>
#include <new>

#include "base/work_memory.h"

#ifndef __SANITIZE_ADDRESS__

namespace {

// For the huge pages that lie wholly within a block.
void advise(void* block, std::size_t size, int advice) {
  constexpr uintptr_t kHugePage = uintptr_t{2} << 20;
  if (size < kHugePage) return;
  const uintptr_t before_first = -reinterpret_cast<uintptr_t>(block) % kHugePage;
  madvise(static_cast<char*>(block) + before_first, (size - before_first) / kHugePage * kHugePage, advice);
}

}  // namespace

void* operator new(std::size_t size) {
  void* block = ingle::counted_malloc(size);
  advise(block, size, MADV_HUGEPAGE);
  return block;
}

// Advice outlives its block. If it stayed, ever more of a server's heap would take 2 MiB for the first byte used there.
void operator delete(void* block, std::size_t size) noexcept {
  advise(block, size, MADV_NOHUGEPAGE);
  ingle::counted_free(block);
}

void operator delete(void* block) noexcept { operator delete(block, malloc_usable_size(block)); }

#endif
