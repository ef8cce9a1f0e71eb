#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#if defined(__SANITIZE_ADDRESS__) || defined(FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size)
#define ASAN_UNPOISON_MEMORY_REGION(address, size)
#endif

namespace ingle::delta {

// An array that is filled anew for each profile. It never shrinks, and unlike a vector it initialises nothing.
template <class T>
class Buffer {
 public:
  // Makes room for `size` items, of unknown content.
  T* reset(size_t size) {
    if (size > capacity_) [[unlikely]] {
      grow(size + size / 4);
    }
    // Spare capacity would hide an overrun from AddressSanitizer.
    ASAN_UNPOISON_MEMORY_REGION(data(), bytes());
    ASAN_POISON_MEMORY_REGION(data() + size, bytes() - size * sizeof(T));
    return data();
  }

  T* reset_to_zero(size_t size) {
    std::fill_n(reset(size), size, T{});
    return data();
  }

  T* data() { return items_.get(); }
  const T* data() const { return items_.get(); }
  T& operator[](size_t at) { return items_[at]; }
  const T& operator[](size_t at) const { return items_[at]; }
  size_t bytes() const { return capacity_ * sizeof(T); }  // NOLINT(bugprone-sizeof-expression): T may be a pointer.

 private:
  [[gnu::noinline]] void grow(size_t capacity) {
    items_ = std::make_unique_for_overwrite<T[]>(capacity);
    capacity_ = capacity;
  }

  std::unique_ptr<T[]> items_;
  size_t capacity_ = 0;
};

// A list for hot loops. Its push() takes the item in registers, where a vector's would put it in memory first.
template <class T>
class List {
 public:
  void clear() { end_ = storage_.data(); }

  void push(T item) {
    if (end_ == limit_) [[unlikely]] {
      grow();
    }
    *end_++ = item;
  }

  std::span<const T> items() const { return {storage_.data(), end_}; }
  size_t bytes() const { return storage_.size() * sizeof(T); }

 private:
  [[gnu::noinline]] void grow() {
    const size_t size = storage_.size();
    storage_.resize(2 * size + 16);
    end_ = storage_.data() + size;
    limit_ = storage_.data() + storage_.size();
  }

  std::vector<T> storage_;
  T* end_ = nullptr;
  T* limit_ = nullptr;
};

template <class T>
size_t bytes_of(const std::vector<T>& list) {
  return list.capacity() * sizeof(T);
}

}  // namespace ingle::delta
