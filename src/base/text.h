// Small operations on text, which from outside may be any bytes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ingle {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

// Without spaces, tabs and line ends on either side.
std::string_view trim(std::string_view text);

// Lowers A to Z only.
std::string to_lower(std::string_view text);

// Every part, empty ones included.
std::vector<std::string_view> split(std::string_view text, char separator);

std::string join(const std::vector<std::string>& parts, std::string_view separator);

// The whole of `text` as a decimal integer.
std::optional<int64_t> parse_integer(std::string_view text);

// A positive integer, which may end in KiB, MiB or GiB.
std::optional<uint64_t> parse_amount(std::string_view text);

// Empty if it is not set.
std::string_view environment_variable(const char* name);

// The length of the well-formed UTF-8 character at the front of `text`, or 0 if there is none.
size_t utf8_length(std::string_view text);

// A number that is no Unicode character becomes U+FFFD.
void append_utf8(std::string& out, uint32_t code);

// Safe to print on a terminal or in a log: control characters and bad UTF-8 become \xNN.
std::string printable(std::string_view text);

// For error messages: printable, in double quotes, and cut short if it is long.
std::string in_quotes(std::string_view text);

// The candidate that `word` is most likely a misspelling of, if any is close.
std::optional<std::string> closest_word(std::string_view word, const std::vector<std::string>& candidates);

// Drops a byte-order mark, and turns UTF-16 of either byte order into UTF-8.
std::string to_utf8(std::string_view file);

}  // namespace ingle
