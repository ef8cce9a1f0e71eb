#include "base/json_writer.h"

#include <fmt/core.h>

#include <cmath>

#include "base/text.h"

namespace ingle {

JsonWriter& JsonWriter::key(std::string_view name) {
  value(name);
  out_ += ':';
  after_value_ = false;
  return *this;
}

void JsonWriter::value(std::string_view text) {
  literal("\"");
  while (!text.empty()) {
    const char c = text[0];
    const size_t length = (c & 0x80) == 0 ? 1 : utf8_length(text);
    if (length == 0) {
      out_ += "\\ufffd";
    } else if (c == '\xC2' && static_cast<uint8_t>(text[1]) < 0xA0) {  // Controls too, which a terminal may obey.
      out_ += fmt::format("\\u{:04x}", static_cast<uint8_t>(text[1]));
    } else if (length > 1) {
      out_ += text.substr(0, length);
    } else if (c < 0x20 || c == 0x7F) {
      out_ += fmt::format("\\u{:04x}", static_cast<int>(c));
    } else {
      if (c == '"' || c == '\\') out_ += '\\';
      out_ += c;
    }
    text.remove_prefix(length == 0 ? 1 : length);
  }
  out_ += '"';
}

void JsonWriter::value(double number) { literal(std::isfinite(number) ? fmt::format("{}", number) : "null"); }

void JsonWriter::value(std::nullopt_t) { literal("null"); }

void JsonWriter::literal(std::string_view text) {
  if (after_value_) out_ += ',';
  out_ += text;
  after_value_ = true;
}

void JsonWriter::open(char bracket) {
  literal({&bracket, 1});
  after_value_ = false;
}

void JsonWriter::close(char bracket) {
  out_ += bracket;
  after_value_ = true;
}

}  // namespace ingle
