#pragma once

#include <cstdint>
#include <variant>

namespace ingle {

// A value of a profile: an exact integer, or a fraction where the input or an average makes one.
using Number = std::variant<int64_t, double>;

// Holds any sum of 64-bit values, also when they are weighted by nanoseconds.
__extension__ using Int128 = __int128;

inline double as_double(Number number) {
  return std::visit([](auto value) { return static_cast<double>(value); }, number);
}

// Adds numbers up exactly. The sum is an integer unless a fraction went in, or it does not fit 64 bits.
class Sum {
 public:
  void add(Number number, int64_t weight = 1) {
    if (const auto* integer = std::get_if<int64_t>(&number)) {
      Int128 sum = 0;
      const Int128 term = Int128{*integer} * weight;
      if (!__builtin_add_overflow(integers_, term, &sum)) {
        integers_ = sum;
        return;
      }
    }
    fractions_ += as_double(number) * static_cast<double>(weight);
  }

  Number divided_by(int64_t divisor) const {
    const Int128 whole = divisor == 1 ? integers_ : integers_ / divisor;
    const Int128 rest = integers_ - whole * divisor;
    if (fractions_ == 0 && rest == 0 && whole == static_cast<int64_t>(whole)) return static_cast<int64_t>(whole);
    return static_cast<double>(whole) + (static_cast<double>(rest) + fractions_) / static_cast<double>(divisor);
  }

  Number value() const { return divided_by(1); }

 private:
  Int128 integers_ = 0;
  double fractions_ = 0;
};

}  // namespace ingle
