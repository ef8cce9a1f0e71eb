#include "report/quantity.h"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <span>

#include "profile/profile.h"

namespace ingle {
namespace {

struct Scale {
  std::string_view name;
  double size;
};

constexpr std::array<Scale, 6> kTimes = {
    {{"ns", 1}, {"us", 1e3}, {"ms", 1e6}, {"s", 1e9}, {"min", 60e9}, {"h", 3600e9}}};
constexpr std::array<Scale, 6> kSizes = {
    {{"B", 1}, {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}, {"TiB", 0x1p40}, {"PiB", 0x1p50}}};

std::string with_commas(std::string number) {
  const size_t first = number.starts_with('-') ? 1 : 0;
  for (size_t end = std::min(number.find('.'), number.size()); end > first + 3; end -= 3) number.insert(end - 3, ",");
  return number;
}

// Takes the smallest unit in which the value has three digits before the point at most.
std::string scaled(double value, std::span<const Scale> scales) {
  const Scale* scale = scales.data();
  while (scale != &scales.back() && std::abs(value) / scale->size >= 999.5) ++scale;
  const double shown = value / scale->size;
  const bool whole = scale == scales.data() && shown == std::trunc(shown);
  const int decimals = whole || std::abs(shown) >= 99.95 ? 0 : std::abs(shown) >= 9.995 ? 1 : 2;
  return fmt::format("{} {}", with_commas(fmt::format("{:.{}f}", shown, decimals)), scale->name);
}

}  // namespace

std::string format_quantity(Number value, std::string_view unit) {
  const double amount = as_double(value);
  if (amount == 0) return "0";
  if (const Nanos length = nanoseconds_in(unit)) return scaled(amount * static_cast<double>(length), kTimes);
  if (unit == "bytes" || unit == "byte") return scaled(amount, kSizes);
  const auto* integer = std::get_if<int64_t>(&value);
  if (integer != nullptr) return with_commas(std::to_string(*integer));
  if (std::abs(amount) < 0.005) return fmt::format("{:.1g}", amount);
  std::string text = with_commas(fmt::format("{:.2f}", amount));
  if (text.ends_with(".00")) text.resize(text.size() - 3);
  return text;
}

std::string format_share(Number part, Number whole) {
  if (as_double(whole) == 0) return "-";
  return fmt::format("{:.1f}%", as_double(part) == 0 ? 0 : 100 * as_double(part) / as_double(whole));
}

std::string format_count(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(std::to_string(count)), noun, count == 1 ? "" : "s");
}

}  // namespace ingle
