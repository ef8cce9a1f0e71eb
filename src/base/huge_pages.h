#pragma once

#include <sys/mman.h>

#include <memory>
#include <vector>

namespace ingle {

// For a long list, after reserve(). Huge pages are quicker to fault in, and to look things up in at random. This is
// only a hint, and may be refused.
template <class T>
void prefer_huge_pages(std::vector<T>& list) {
  constexpr size_t kHugePage = size_t{2} << 20;
  void* start = list.data();
  size_t size = list.capacity() * sizeof(T);
  if (std::align(kHugePage, kHugePage, start, size) != nullptr) madvise(start, size - size % kHugePage, MADV_HUGEPAGE);
}

}  // namespace ingle
