#include "base/time.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <ctime>
#include <optional>

#include "base/number.h"
#include "base/text.h"

namespace ingle {
namespace {

class SystemClock : public Clock {
 public:
  Nanos now() const override {
    return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
  }
};

struct Unit {
  std::string_view name;
  Nanos length;
};

// "ms" comes before "m", which is its prefix.
constexpr std::array<Unit, 7> kUnits = {{{"ms", kMillisecond},
                                         {"s", kSecond},
                                         {"m", kMinute},
                                         {"h", kHour},
                                         {"d", kDay},
                                         {"w", 7 * kDay},
                                         {"y", 365 * kDay}}};

// The take_ functions read from the front of `text` and remove what they read.

bool take(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// The digits after a decimal point, in billionths. Further digits are dropped.
Nanos take_fraction(std::string_view& text) {
  Nanos fraction = 0;
  if (!take(text, ".")) return 0;
  for (Nanos place = kSecond / 10; !text.empty() && is_digit(text[0]); place /= 10, text.remove_prefix(1)) {
    fraction += (text[0] - '0') * place;
  }
  return fraction;
}

// A decimal number, in billionths.
std::optional<Int128> take_decimal(std::string_view& text) {
  const size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const auto whole = parse_integer(text.substr(0, digits));
  if (!whole) return {};
  text.remove_prefix(digits);
  return Int128{*whole} * kSecond + take_fraction(text);
}

// Exactly `count` digits, whose value is in [low, high].
bool take_field(std::string_view& text, size_t count, int low, int high, int& out) {
  if (text.size() < count || !is_digit(text[0])) return false;
  const auto value = parse_integer(text.substr(0, count));
  if (!value || *value < low || *value > high) return false;
  out = static_cast<int>(*value);
  text.remove_prefix(count);
  return true;
}

bool take_date(std::string_view& text, std::tm& fields) {
  if (!take_field(text, 4, 0, 9999, fields.tm_year) || !take(text, "-") || !take_field(text, 2, 1, 12, fields.tm_mon) ||
      !take(text, "-") || !take_field(text, 2, 1, 31, fields.tm_mday)) {
    return false;
  }
  const bool exists = (std::chrono::year(fields.tm_year) / fields.tm_mon / fields.tm_mday).ok();
  fields.tm_year -= 1900;
  fields.tm_mon -= 1;
  return exists;
}

bool take_time_of_day(std::string_view& text, std::tm& fields) {
  if (!take_field(text, 2, 0, 23, fields.tm_hour) || !take(text, ":") || !take_field(text, 2, 0, 59, fields.tm_min)) {
    return false;
  }
  return !take(text, ":") || take_field(text, 2, 0, 60, fields.tm_sec);
}

// Seconds east of UTC. A space stands for "+", which is what an unescaped one in a URL turns into.
std::optional<int> parse_zone(std::string_view text) {
  if (text == "Z" || text == "z") return 0;
  const int sign = text.starts_with('-') ? -1 : 1;
  int hours = 0;
  int minutes = 0;
  if (!(take(text, "+") || take(text, "-") || take(text, " ")) || !take_field(text, 2, 0, 23, hours)) return {};
  take(text, ":");
  if (!take_field(text, 2, 0, 59, minutes) || !text.empty()) return {};
  return sign * (hours * 3600 + minutes * 60);
}

std::optional<Int128> parse_calendar_time(std::string_view text) {
  std::tm fields{};
  if (!take_date(text, fields)) return {};
  Nanos fraction = 0;
  if (take(text, "T") || take(text, "t") || take(text, " ")) {
    if (!take_time_of_day(text, fields)) return {};
    fraction = take_fraction(text);
  }
  if (text.empty()) {
    fields.tm_isdst = -1;
    return Int128{std::mktime(&fields)} * kSecond + fraction;
  }
  const auto zone = parse_zone(text);
  if (!zone) return {};
  return Int128{timegm(&fields) - *zone} * kSecond + fraction;
}

std::optional<Int128> parse_any_time(std::string_view text, Nanos now) {
  if (take(text, "now")) {
    if (text.empty()) return now;
    const auto offset = parse_duration(text.substr(1));
    if (!offset || (text[0] != '-' && text[0] != '+' && text[0] != ' ')) return {};
    return Int128{now} + (text[0] == '-' ? -*offset : *offset);
  }
  std::string_view rest = text;
  const auto seconds = take_decimal(rest);
  return seconds && rest.empty() ? seconds : parse_calendar_time(text);
}

}  // namespace

const Clock& system_clock() {
  static const SystemClock clock;
  return clock;
}

Nanos steady_now() { return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count(); }

Result<Nanos> parse_duration(std::string_view text) {
  Int128 length = 0;
  std::string_view rest = text;
  do {
    const auto count = take_decimal(rest);
    const auto* unit = std::find_if(kUnits.begin(), kUnits.end(), [&](const Unit& u) { return take(rest, u.name); });
    if (!count || unit == kUnits.end()) {
      return fail(Fault::kUsage, fmt::format("{} is not a length of time such as 10s, 5m or 1h30m", in_quotes(text)));
    }
    length += *count / kSecond * unit->length + *count % kSecond * unit->length / kSecond;
    if (length > kMaxTime) return fail(Fault::kUsage, fmt::format("{} is too long a time", in_quotes(text)));
  } while (!rest.empty());
  return static_cast<Nanos>(length);
}

Result<Nanos> parse_time(std::string_view text, Nanos now) {
  const auto time = parse_any_time(text, now);
  if (!time) {
    return fail(Fault::kUsage,
                fmt::format("{} is not a time: give Unix seconds, RFC 3339 or a form such as now-7d", in_quotes(text)));
  }
  if (*time > kMaxTime || *time < -kMaxTime) {
    return fail(Fault::kUsage, fmt::format("{} is outside the years 1824 to 2115 (a number is read as Unix seconds)",
                                           in_quotes(text)));
  }
  return static_cast<Nanos>(*time);
}

std::string format_duration(Nanos length) {
  std::string text;
  for (const Unit& unit : {Unit{"d", kDay}, Unit{"h", kHour}, Unit{"m", kMinute}}) {
    if (length >= unit.length) text += fmt::format("{}{}", length / unit.length, unit.name);
    length %= unit.length;
  }
  if (length != 0 || text.empty()) text += fmt::format("{:.4g}s", to_seconds(length));
  return text;
}

std::string format_time(Nanos time) {
  const std::time_t seconds = time / kSecond;
  std::tm fields{};
  gmtime_r(&seconds, &fields);
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%Y-%m-%dT%H:%M:%SZ", &fields)};
}

}  // namespace ingle
