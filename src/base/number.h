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
  Sum() = default;
  Sum(Int128 integers, double fractions) : integers_(integers), fractions_(fractions) {}

  void add(Number number, int64_t weight = 1) {
    const auto* integer = std::get_if<int64_t>(&number);
    add(integer != nullptr ? Sum(Int128{*integer} * weight, 0)
                           : Sum(0, as_double(number) * static_cast<double>(weight)));
  }

  void add(const Sum& other) {
    Int128 sum = 0;
    const bool overflows = __builtin_add_overflow(integers_, other.integers_, &sum);
    fractions_ += overflows ? other.fractions_ + static_cast<double>(other.integers_) : other.fractions_;
    if (!overflows) integers_ = sum;
  }

  // Its two parts, and the two together.
  Int128 integers() const { return integers_; }
  double fractions() const { return fractions_; }
  double rounded() const { return static_cast<double>(integers_) + fractions_; }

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
