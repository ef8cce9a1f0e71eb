// Large blocks get huge pages where the kernel gives them on request. Trees and tables are read all over, and with
// small pages much of their time goes to finding the page. Only the binary has this; the library leaves `new` to its
// host.
#include <sys/mman.h>

#include <cstdint>
#include <cstdlib>
#include <new>

#ifndef __SANITIZE_ADDRESS__

void* operator new(std::size_t size) {
  constexpr uintptr_t kHugePage = uintptr_t{2} << 20;
  void* block = std::malloc(size == 0 ? 1 : size);
  if (block == nullptr) throw std::bad_alloc();
  if (size >= kHugePage) {
    const uintptr_t before_first = -reinterpret_cast<uintptr_t>(block) % kHugePage;
    madvise(static_cast<char*>(block) + before_first, (size - before_first) / kHugePage * kHugePage, MADV_HUGEPAGE);
  }
  return block;
}

void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, std::size_t /*size*/) noexcept { std::free(block); }

#endif
