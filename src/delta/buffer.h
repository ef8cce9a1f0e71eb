#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <vector>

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
  size_t bytes() const { return capacity_ * sizeof(T); }

 private:
  [[gnu::noinline]] void grow(size_t capacity) {
    items_ = std::make_unique_for_overwrite<T[]>(capacity);
    capacity_ = capacity;
  }

  std::unique_ptr<T[]> items_;
  size_t capacity_ = 0;
};

template <class T>
size_t bytes_of(const std::vector<T>& list) {
  return list.capacity() * sizeof(T);
}

}  // namespace ingle::delta
