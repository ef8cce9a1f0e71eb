// With order k, n is coded by x = n + 2^k. If x has w + 1 bits, its head is w - k zeros and a one, and its tail is the
// w bits below its highest.
#include "store/packed_numbers.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <memory>

#include "base/cpu.h"

namespace ingle {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr size_t kBlock = 32;
constexpr unsigned kWidestTail = 56;  // With the 7 bits before it in its byte, it fits one load.

#if defined(__x86_64__)
template <class Work>
[[gnu::target("bmi,bmi2,lzcnt"), gnu::flatten]] auto with_bit_instructions(Work work) {
  return work();
}
#endif

// Runs `work` as compiled for this processor. Plain x86-64 is slow to count leading zeros, and to shift by a variable.
template <class Work>
auto at_best_speed(Work work) {
#if defined(__x86_64__)
  static const bool has_them = cpu_has_avx2();  // Every processor with BMI2 has LZCNT.
  if (has_them) return with_bit_instructions(work);
#endif
  return work();
}

unsigned tail_width(uint64_t number, unsigned order) { return 63 - std::countl_zero(number + (uint64_t{1} << order)); }

// The best order lies near the mean width.
unsigned best_order(std::span<const uint64_t> block) {
  size_t widths = 0;
  for (const uint64_t number : block) widths += 63 - std::countl_zero(2 * number + 1);
  const auto mean = static_cast<unsigned>(widths / block.size());
  if (mean == 0) return 0;
  std::pair<size_t, unsigned> best = {SIZE_MAX, 0};
  for (unsigned order = mean - 1; order <= mean; ++order) {
    size_t bits = 0;
    for (const uint64_t number : block) bits += 2 * tail_width(number, order) - order;
    best = std::min(best, {bits, order});
  }
  return best.second;
}

// It has room for `count` calls of put().
class BitWriter {
 public:
  explicit BitWriter(size_t count) : bytes_(new char[8 * count + 16]), next_(bytes_.get()) {}

  // `value` has `width` bits at most, and that is 56 at most.
  void put(uint64_t value, unsigned width) {
    word_ |= value << used_;
    used_ += width;
    std::memcpy(next_, &word_, sizeof word_);
    next_ += used_ / 8;
    word_ >>= used_ / 8 * 8;
    used_ %= 8;
  }

  std::string_view bytes() const { return {bytes_.get(), next_ + (used_ > 0 ? 1 : 0)}; }

 private:
  std::unique_ptr<char[]> bytes_;
  char* next_;
  uint64_t word_ = 0;  // What is not yet a whole byte.
  unsigned used_ = 0;
};

// The 8 bytes at `offset`, with zeros for those past the end.
uint64_t load(std::string_view bytes, size_t offset) {
  uint64_t word = 0;
  if (offset + sizeof word <= bytes.size()) [[likely]] {
    std::memcpy(&word, bytes.data() + offset, sizeof word);
  } else if (offset < bytes.size()) {
    std::memcpy(&word, bytes.data() + offset, bytes.size() - offset);
  }
  return word;
}

// Leaves each number's count of zeros in `numbers`, which has room for 64 more than `count`.
bool read_heads(std::string_view heads, size_t count, uint64_t* numbers) {
  size_t found = 0;
  uint64_t next = 0;  // The place of the first bit of the next head.
  for (size_t offset = 0; offset < heads.size() && found <= count; offset += 8) {
    for (uint64_t word = load(heads, offset); word != 0; word &= word - 1) {
      const uint64_t place = 8 * offset + std::countr_zero(word);
      numbers[found++] = place - next;
      next = place + 1;
    }
  }
  return found == count;
}

// `load_at(offset)` is as load() of the tails. The result is below 64 unless a tail is too wide.
template <class Load>
uint64_t read_block_tails(std::span<uint64_t> block, unsigned order, uint64_t& next_place, Load load_at) {
  const uint64_t bias = uint64_t{1} << order;
  uint64_t place = next_place;
  uint64_t widths = 0;
  for (uint64_t& number : block) {
    const uint64_t width = number + order;
    const uint64_t top = uint64_t{1} << (width % 64);
    number = (top | ((load_at(place / 8) >> (place % 8)) & (top - 1))) - bias;
    place += width % 64;
    widths |= width + (63 - kWidestTail);
  }
  next_place = place;
  return widths;
}

bool read_tails(std::string_view orders, std::string_view tails, std::span<uint64_t> numbers) {
  const auto careful = [&](size_t offset) { return load(tails, offset); };
  const auto quick = [bytes = tails.data()](size_t offset) {
    uint64_t word = 0;
    std::memcpy(&word, bytes + offset, sizeof word);
    return word;
  };
  uint64_t place = 0;
  uint64_t widths = 0;
  for (size_t begin = 0; begin < numbers.size(); begin += kBlock) {
    const unsigned order = static_cast<uint8_t>(orders[begin / kBlock]) % 64;
    const auto block = numbers.subspan(begin, std::min(kBlock, numbers.size() - begin));
    const bool far_from_end = place / 8 + 8 * (kBlock + 1) <= tails.size();
    widths |=
        far_from_end ? read_block_tails(block, order, place, quick) : read_block_tails(block, order, place, careful);
  }
  return widths < 64 && (place + 7) / 8 == tails.size();
}

void write_numbers(std::string& out, std::span<const uint64_t> numbers) {
  BitWriter heads(numbers.size());
  BitWriter tails(numbers.size());
  for (size_t begin = 0; begin < numbers.size(); begin += kBlock) {
    const auto block = numbers.subspan(begin, std::min(kBlock, numbers.size() - begin));
    const unsigned order = best_order(block);
    out.push_back(static_cast<char>(order));
    for (const uint64_t number : block) {
      const unsigned width = tail_width(number, order);
      heads.put(uint64_t{1} << (width - order), width - order + 1);
      tails.put(number + (uint64_t{1} << order) - (uint64_t{1} << width), width);
    }
  }
  append_sized_bytes(out, heads.bytes());
  append_sized_bytes(out, tails.bytes());
}

}  // namespace

void append_packed(std::string& out, std::span<const uint64_t> numbers) {
  at_best_speed([&] { write_numbers(out, numbers); });
}

void read_packed(Cursor& in, size_t count, std::vector<uint64_t>& numbers) {
  const std::string_view orders = in.bytes((count + kBlock - 1) / kBlock);
  const std::string_view heads = in.sized_bytes();
  const std::string_view tails = in.sized_bytes();
  if (count > 8 * heads.size()) count = in.give_up();
  numbers.resize(count + 64);
  const bool whole = !in.failed() && at_best_speed([&] { return read_heads(heads, count, numbers.data()); });
  numbers.resize(count);
  if (!whole || !at_best_speed([&] { return read_tails(orders, tails, numbers); })) in.give_up();
}

}  // namespace ingle
