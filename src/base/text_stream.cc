#include "base/text_stream.h"

#include <fmt/core.h>

#include <algorithm>
#include <string>

#include "base/text.h"

namespace ingle {
namespace {

constexpr size_t kSniffedBytes = 2048;
constexpr uint32_t kEscape = 0x1B;

uint32_t unit_at(std::string_view bytes, size_t at, std::endian order) {
  const uint32_t first = static_cast<uint8_t>(bytes[at]);
  const uint32_t second = static_cast<uint8_t>(bytes[at + 1]);
  return order == std::endian::big ? first << 8 | second : second << 8 | first;
}

// How many of its units are ASCII, or 0 if it is no text in this order. Whatever the script of its names, a profile
// has ASCII separators and numbers, and no control characters.
size_t ascii_units(std::string_view start, std::endian order) {
  size_t ascii = 0;
  size_t run = 0;
  bool has_run = false;
  bool has_separator = false;
  for (size_t at = 0; at + 1 < start.size(); at += 2) {
    const uint32_t unit = unit_at(start, at, order);
    if (unit < ' ' && (unit < '\t' || unit > '\r') && unit != kEscape) return 0;
    ascii += unit < 0x80 ? 1 : 0;
    run = unit < 0x80 ? run + 1 : 0;
    has_run = has_run || run >= 3;
    has_separator = has_separator || unit == ' ' || unit == '\t' || unit == '"' || unit == ';';
  }
  return has_run && has_separator && ascii >= start.size() / 10 ? ascii : 0;
}

class Utf16Stream : public ByteStream {
 public:
  Utf16Stream(ByteStream& in, std::endian order) : in_(in), order_(order) {}

 private:
  static constexpr size_t kLongestCharacter = 4;  // In either encoding.

  Result<size_t> produce(std::span<char> room) override {
    INGLE_TRY(in_.fill(kLongestCharacter));
    const std::string_view bytes = in_.window();
    // A line feed is what `echo >>` adds.
    if (bytes.size() == 1 && bytes != "\n") {
      return fail(Fault::kBadInput, fmt::format("at byte {}: the UTF-16 text is cut off", in_.position()));
    }
    const size_t needed = in_.ended() ? 2 : kLongestCharacter;
    size_t read = 0;
    size_t written = 0;
    while (read + needed <= bytes.size() && written + kLongestCharacter <= room.size()) {
      const uint32_t code = next_character(bytes, read);
      if (code < 0x80) {
        room[written++] = static_cast<char>(code);
      } else {
        character_.clear();
        append_utf8(character_, code);
        written += character_.copy(&room[written], kLongestCharacter);
      }
    }
    in_.consume(read);
    return written;
  }

  uint32_t next_character(std::string_view bytes, size_t& at) const {
    const uint32_t high = unit_at(bytes, at, order_);
    at += 2;
    if ((high & 0xFC00) != 0xD800 || at + 2 > bytes.size()) return high;
    const uint32_t low = unit_at(bytes, at, order_);
    if ((low & 0xFC00) != 0xDC00) return high;
    at += 2;
    return 0x10000 + ((high & 0x3FF) << 10 | (low & 0x3FF));
  }

  ByteStream& in_;
  std::endian order_;
  std::string character_;
};

class ReturnStream : public ByteStream {
 public:
  explicit ReturnStream(ByteStream& in) : in_(in) {}

 private:
  Result<size_t> produce(std::span<char> room) override {
    INGLE_TRY(in_.fill(1));
    const std::string_view bytes = in_.window().substr(0, room.size());
    std::replace_copy(bytes.begin(), bytes.end(), room.begin(), '\r', '\n');
    in_.consume(bytes.size());
    return bytes.size();
  }

  ByteStream& in_;
};

}  // namespace

bool looks_binary(std::string_view start) {
  start = start.substr(0, kSniffedBytes);
  return std::any_of(start.begin(), start.end(), [](char c) { return static_cast<uint8_t>(c) < '\t'; });
}

std::optional<std::endian> utf16_order(std::string_view start) {
  if (start.starts_with(std::string_view("\xFF\xFE\0\0", 4))) return {};  // UTF-32.
  if (start.starts_with("\xFF\xFE")) return std::endian::little;
  if (start.starts_with("\xFE\xFF")) return std::endian::big;
  start = start.substr(0, kSniffedBytes);
  if (start.find('\0') == std::string_view::npos) return {};
  const size_t little = ascii_units(start, std::endian::little);
  const size_t big = ascii_units(start, std::endian::big);
  if (little == 0 && big == 0) return {};
  return little >= big ? std::endian::little : std::endian::big;
}

std::unique_ptr<ByteStream> utf16_stream(ByteStream& in, std::endian order) {
  return std::make_unique<Utf16Stream>(in, order);
}

std::unique_ptr<ByteStream> returns_to_line_feeds(ByteStream& in) { return std::make_unique<ReturnStream>(in); }

}  // namespace ingle
