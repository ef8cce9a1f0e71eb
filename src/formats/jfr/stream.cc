#include "formats/jfr/stream.h"

#include "base/text.h"

namespace ingle::jfr {
namespace {

// The first byte of a string.
enum StringForm : uint8_t { kNull, kEmpty, kPooled, kUtf8, kUtf16, kLatin1 };

bool is_surrogate_pair(uint32_t high, uint32_t low) { return high >> 10 == 0x36 && low >> 10 == 0x37; }

uint32_t join_surrogates(uint32_t high, uint32_t low) { return 0x10000 + ((high & 0x3FF) << 10 | (low & 0x3FF)); }

// The JVM spells a character beyond 16 bits as two surrogates of three bytes each.
std::string from_java_utf8(std::string_view text) {
  const auto unit = [text](size_t at) -> uint32_t {
    if (at + 3 > text.size() || text[at] != '\xED') return 0;
    return 0xD000 | (text[at + 1] & 0x3F) << 6 | (text[at + 2] & 0x3F);
  };
  std::string out;
  size_t copied = 0;
  for (size_t at = text.find('\xED'); at != std::string_view::npos; at = text.find('\xED', at + 1)) {
    if (at < copied || !is_surrogate_pair(unit(at), unit(at + 3))) continue;
    out += text.substr(copied, at - copied);
    append_utf8(out, join_surrogates(unit(at), unit(at + 3)));
    copied = at + 6;
  }
  out += text.substr(copied);
  return out;
}

std::string read_utf16(Stream& in) {
  std::u16string units(in.count(), 0);
  for (char16_t& unit : units) unit = static_cast<char16_t>(in.varint());
  std::string out;
  for (size_t i = 0; i < units.size(); ++i) {
    const bool pair = is_surrogate_pair(units[i], units[i + 1]);  // A string ends in a zero.
    append_utf8(out, pair ? join_surrogates(units[i], units[i + 1]) : units[i]);
    if (pair) ++i;
  }
  return out;
}

std::string from_latin1(std::string_view text) {
  std::string out;
  for (const char c : text) append_utf8(out, static_cast<uint8_t>(c));
  return out;
}

}  // namespace

bool Stream::take_string_reference() {
  if (at_end() || *position() != kPooled) return false;
  byte();
  return true;
}

std::string Stream::string() {
  Stream content = *this;
  skip_string();
  if (failed()) return {};
  switch (content.byte()) {
    case kUtf8:
      return from_java_utf8(content.bytes(content.varint()));
    case kUtf16:
      return read_utf16(content);
    case kLatin1:
      return from_latin1(content.bytes(content.varint()));
    default:
      return {};
  }
}

void Stream::skip_string() {
  switch (byte()) {
    case kNull:
    case kEmpty:
      break;
    case kPooled:
      varint();
      break;
    case kUtf8:
    case kLatin1:
      bytes(varint());
      break;
    case kUtf16:
      for (size_t left = count(); left > 0; --left) varint();
      break;
    default:
      give_up();
  }
}

}  // namespace ingle::jfr
