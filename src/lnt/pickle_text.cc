#include "lnt/pickle_text.h"

#include <charconv>
#include <cstdint>

#include "base/cursor.h"
#include "base/text.h"

namespace ingle::lnt {
namespace {

uint32_t read_hex(Cursor& in, size_t digits) {
  const std::string_view text = in.bytes(digits);
  uint32_t value = 0;
  if (std::from_chars(text.begin(), text.end(), value, 16).ptr != text.end()) in.give_up();
  return value;
}

bool is_octal(char c) { return c >= '0' && c <= '7'; }

// After a backslash.
void append_escaped_byte(Cursor& in, std::string& out) {
  constexpr std::string_view kLetters = "\\'\"abfnrtv";
  constexpr std::string_view kMeanings = "\\'\"\a\b\f\n\r\t\v";
  const std::string_view letter = in.bytes(1);
  if (letter.empty()) return;
  if (const size_t at = kLetters.find(letter); at != std::string_view::npos) {
    out += kMeanings[at];
  } else if (letter == "x") {
    out += static_cast<char>(read_hex(in, 2));
  } else if (is_octal(letter[0])) {
    int value = letter[0] - '0';
    for (int i = 0; i < 2 && !in.at_end() && is_octal(*in.position()); ++i) value = value * 8 + (in.bytes(1)[0] - '0');
    out += static_cast<char>(value);
  } else {
    out.append("\\").append(letter);
  }
}

// After a backslash.
void append_escaped_character(Cursor& in, std::string& out) {
  const std::string_view letter = in.at_end() ? "" : in.bytes(1);
  if (letter == "u" || letter == "U") return append_utf8(out, read_hex(in, letter == "u" ? 4 : 8));
  out += '\\';
  if (!letter.empty()) append_utf8(out, static_cast<uint8_t>(letter[0]));
}

}  // namespace

std::optional<std::string> unquote_bytes(std::string_view line) {
  if (line.size() < 2 || line.front() != line.back() || (line[0] != '\'' && line[0] != '"')) return {};
  std::string out;
  Cursor in(line.substr(1, line.size() - 2));
  while (!in.at_end()) {
    const char c = in.bytes(1)[0];
    c == '\\' ? append_escaped_byte(in, out) : out.push_back(c);
  }
  if (in.failed()) return {};
  return out;
}

std::optional<std::string> unescape_unicode(std::string_view line) {
  std::string out;
  Cursor in(line);
  while (!in.at_end()) {
    const char c = in.bytes(1)[0];
    c == '\\' ? append_escaped_character(in, out) : append_utf8(out, static_cast<uint8_t>(c));
  }
  if (in.failed()) return {};
  return out;
}

}  // namespace ingle::lnt
