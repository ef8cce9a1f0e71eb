#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <type_traits>

namespace ingle {

// The first items of an AppendOnly list. It is cheap to copy, and safe to read while the list goes on growing.
template <class T>
class Prefix {
 public:
  Prefix() = default;
  Prefix(std::shared_ptr<const T> items, size_t size) : items_(std::move(items)), size_(size) {}

  size_t size() const { return size_; }
  const T* data() const { return items_.get(); }
  const T& operator[](size_t index) const { return data()[index]; }

 private:
  std::shared_ptr<const T> items_;
  size_t size_ = 0;
};

// A contiguous list whose items never change. On growing it moves to a new buffer, and prefixes keep the old one.
template <class T>
class AppendOnly {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  AppendOnly() = default;
  AppendOnly(AppendOnly&&) noexcept = default;
  AppendOnly& operator=(AppendOnly&&) noexcept = default;

  size_t size() const { return size_; }
  const T* data() const { return items_.get(); }
  const T& operator[](size_t index) const { return data()[index]; }
  Prefix<T> prefix() const { return {items_, size_}; }

  void push_back(T item) {
    if (size_ == capacity_) grow(size_ + 1);
    std::construct_at(items_.get() + size_++, item);
  }

  // `items` may lie in this list.
  void append(std::span<const T> items) {
    const std::shared_ptr<T> old = size_ + items.size() > capacity_ ? grow(size_ + items.size()) : nullptr;
    std::uninitialized_copy(items.begin(), items.end(), items_.get() + size_);
    size_ += items.size();
  }

 private:
  // Returns the old buffer.
  std::shared_ptr<T> grow(size_t needed) {
    const size_t capacity = std::max({needed, 2 * capacity_, size_t{64}});
    std::shared_ptr<T> buffer(std::allocator<T>().allocate(capacity),
                              [capacity](T* items) { std::allocator<T>().deallocate(items, capacity); });
    std::uninitialized_copy_n(items_.get(), size_, buffer.get());
    capacity_ = capacity;
    items_.swap(buffer);
    return buffer;
  }

  std::shared_ptr<T> items_;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

}  // namespace ingle
