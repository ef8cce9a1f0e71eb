#include "base/number_bytes.h"

#include <array>
#include <bit>
#include <utility>

namespace ingle {
namespace {

__extension__ using Unsigned128 = unsigned __int128;

constexpr std::array<Nanos, 4> kTimeUnits = {1, 1000, kMillisecond, kSecond};

}  // namespace

void append_fixed(std::string& out, uint64_t value, size_t size) {
  for (size_t i = 0; i < size; ++i) out.push_back(static_cast<char>(value >> (8 * i)));
}

uint64_t read_fixed(Cursor& in, size_t size) {
  uint64_t value = 0;
  int shift = 0;
  for (const char byte : in.bytes(size))
    value |= uint64_t{static_cast<uint8_t>(byte)} << std::exchange(shift, shift + 8);
  return value;
}

void append_double(std::string& out, double value) { append_fixed(out, std::bit_cast<uint64_t>(value)); }

double read_double(Cursor& in) { return std::bit_cast<double>(read_fixed(in)); }

void append_wide(std::string& out, Int128 value) {
  Unsigned128 rest = (static_cast<Unsigned128>(value) << 1) ^ static_cast<Unsigned128>(value >> 127);
  for (; rest >= 0x80; rest >>= 7) out.push_back(static_cast<char>(rest | 0x80));
  out.push_back(static_cast<char>(rest));
}

Int128 read_wide(Cursor& in) {
  Unsigned128 value = 0;
  for (int shift = 0; shift < 128 && !in.at_end(); shift += 7) {
    const auto byte = static_cast<uint8_t>(in.bytes(1)[0]);
    value |= Unsigned128{byte & 0x7FU} << shift;
    if (byte < 0x80) return static_cast<Int128>((value >> 1) ^ (0 - (value & 1)));
  }
  return in.give_up();
}

void append_number(std::string& out, Number value) {
  append_varint(out, value.index());
  value.index() == 0 ? append_varint(out, zigzag(std::get<int64_t>(value))) : append_double(out, as_double(value));
}

Number read_number(Cursor& in) {
  return in.varint_below(2) == 0 ? Number(in.signed_varint()) : Number(read_double(in));
}

void append_sum(std::string& out, const Sum& sum) {
  append_wide(out, sum.integers());
  append_varint(out, sum.fractions() != 0 ? 1 : 0);
  if (sum.fractions() != 0) append_double(out, sum.fractions());
}

Sum read_sum(Cursor& in) {
  const Int128 integers = read_wide(in);
  return {integers, in.varint_below(2) == 1 ? read_double(in) : 0};
}

void append_nanos(std::string& out, Nanos value) {
  size_t unit = kTimeUnits.size() - 1;
  while (value % kTimeUnits[unit] != 0) --unit;
  append_wide(out, Int128{value / kTimeUnits[unit]} * 4 + static_cast<int>(unit));
}

Nanos read_nanos(Cursor& in) {
  const Int128 tagged = read_wide(in);
  Nanos value = 0;
  if (__builtin_mul_overflow(tagged >> 2, kTimeUnits[static_cast<size_t>(tagged & 3)], &value))
    return static_cast<Nanos>(in.give_up());
  return value;
}

}  // namespace ingle
