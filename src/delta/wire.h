// A protobuf reader for hot loops. It gains its speed from loads that do not check for the end, so everything it is
// given must be followed by kSlack readable bytes. Layout arranges that without asking it of the caller's input.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <string_view>

#include "base/result.h"
#include "base/varint.h"

namespace ingle::delta {

static_assert(std::endian::native == std::endian::little, "varints are decoded from little-endian words");

inline constexpr size_t kSlack = 64;

// A field's number and wire type, as they are encoded. All of pprof's fit in one byte.
using Tag = uint8_t;
constexpr Tag number_tag(int field) { return static_cast<Tag>(field << 3); }
constexpr Tag bytes_tag(int field) { return static_cast<Tag>(field << 3 | 2); }

// The fields that one kind of message is known to have.
class Schema {
 public:
  constexpr Schema(std::initializer_list<Tag> tags) {
    for (const Tag tag : tags) (tag % 8 == 0 ? numbers_ : bytes_) |= 1U << (tag / 8);
  }

  bool has_field(uint64_t field) const { return field < 32 && ((numbers_ | bytes_) >> field & 1) != 0; }
  bool has_tag(uint64_t tag) const {
    const uint32_t fields = tag % 8 == 0 ? numbers_ : tag % 8 == 2 ? bytes_ : 0;
    return tag / 8 < 32 && (fields >> (tag / 8) & 1) != 0;
  }

 private:
  uint32_t numbers_ = 0;
  uint32_t bytes_ = 0;
};

// The first thing found wrong in one top-level field. Readers note it and carry on harmlessly, so that a loop has to
// check only once for each such field.
class Damage {
 public:
  bool found() const { return cause_ != nullptr; }

  // `number` replaces a {} in `cause`.
  void note(const char* cause, uint64_t number = 0) {
    if (found()) return;
    cause_ = cause;
    number_ = number;
  }

  void note_overrun() { note("a field is cut off or runs past the end of its message"); }

  [[gnu::cold]] Failure at(size_t position) const;

 private:
  const char* cause_ = nullptr;
  uint64_t number_ = 0;
};

[[gnu::cold]] Failure broken(size_t position, std::string_view cause);

// Where the parts of any one field lie.
struct Extent {
  uint64_t tag;
  const char* after_tag;
  const char* body;  // After the length, if there is one.
  const char* end;   // Null if the field is damaged.
};

// Reads nothing at or past `end`, and so needs no slack.
Extent measure_field(const char* at, const char* end, Damage& damage);

inline uint64_t load_word(const char* at) {
  uint64_t word = 0;
  std::memcpy(&word, at, sizeof word);
  return word;
}

inline constexpr uint64_t kHighBits = 0x8080808080808080;

struct Varint {
  uint64_t value;
  size_t size;
};

[[gnu::cold]] Varint read_longest_varint(const char* at, Damage& damage);

struct PortableBits {
  // Joins the low seven bits of each byte.
  static uint64_t join_septets(uint64_t word) {
    word = (word & 0x007F007F007F007F) | (word & 0x7F007F007F007F00) >> 1;
    word = (word & 0x00003FFF00003FFF) | (word & 0x3FFF00003FFF0000) >> 2;
    return (word & 0x000000000FFFFFFF) | (word & 0x0FFFFFFF00000000) >> 4;
  }

  // The reverse, for a value of up to 56 bits.
  static uint64_t split_septets(uint64_t value) {
    value = (value & 0x000000000FFFFFFF) | (value << 4 & 0x0FFFFFFF00000000);
    value = (value & 0x00003FFF00003FFF) | (value << 2 & 0x3FFF00003FFF0000);
    return (value & 0x007F007F007F007F) | (value << 1 & 0x7F007F007F007F00);
  }
};

// For numbers whose size is hard to predict: up to eight bytes, it has no branch on the size.
template <class Bits = PortableBits>
inline Varint read_any_varint(const char* at, Damage& damage) {
  const uint64_t word = load_word(at);
  const uint64_t stops = ~word & kHighBits;
  if (stops == 0) [[unlikely]] {
    return read_longest_varint(at, damage);
  }
  return {Bits::join_septets(word & (stops ^ (stops - 1))), static_cast<size_t>(std::countr_zero(stops)) / 8 + 1};
}

// For numbers that mostly take one byte or two, in no order.
inline Varint read_short_varint(const char* at, Damage& damage) {
  const uint64_t word = load_word(at);
  if ((word & 0x8080) == 0x8080) [[unlikely]] {
    return read_any_varint(at, damage);
  }
  const uint64_t more = word >> 7 & 1;
  return {(word & 0x7F) | (word >> 1 & 0x3F80 & (0 - more)), 1 + more};
}

// For numbers that nearly always take one byte.
inline Varint read_tiny_varint(const char* at, Damage& damage) {
  const auto first = static_cast<uint8_t>(*at);
  if (first < 0x80) [[likely]] {
    return {first, 1};
  }
  return read_short_varint(at, damage);
}

// Walks one message. The caller asks for the fields in their usual order, which needs no dispatch, and goes round
// again if they came in another:
//
//   do {
//     if (fields.has(kId)) id = fields.number();
//     while (fields.has(kLine)) read_line(fields.bytes());
//   } while (fields.more({kId, kLine}));
class Fields {
 public:
  Fields(std::string_view message, Damage& damage) : end_(message.data() + message.size()), damage_(damage) {
    move_to(message.data());
  }

  bool has(Tag tag) const { return tag_ == tag; }

  uint64_t number() { return take(read_short_varint(at_ + 1, damage_)); }

  template <class Bits = PortableBits>
  uint64_t large_number() {
    return take(read_any_varint<Bits>(at_ + 1, damage_));
  }

  std::string_view bytes() {
    const Varint length = read_tiny_varint(at_ + 1, damage_);
    const char* body = at_ + 1 + length.size;
    if (body > end_ || length.value > static_cast<size_t>(end_ - body)) [[unlikely]] {
      damage_.note_overrun();
      move_to(end_);
      return {end_, end_};
    }
    move_to(body + length.value);
    return {body, length.value};
  }

  // Skips to the next field of `schema`, and returns false if there is none.
  bool more(Schema schema) {
    if (at_ == end_) [[likely]] {
      return false;
    }
    const Known next = find_known(at_, end_, schema, damage_);
    at_ = next.last_tag_byte;
    tag_ = next.tag;
    return tag_ != kNoTag;
  }

 private:
  static constexpr Tag kNoTag = 0;

  struct Known {
    const char* last_tag_byte;  // A tag may be padded to several bytes.
    Tag tag;
  };

  static Known find_known(const char* at, const char* end, Schema schema, Damage& damage);

  void move_to(const char* at) {
    if (at < end_) {
      at_ = at;
      tag_ = static_cast<Tag>(*at);
      return;
    }
    if (at > end_) [[unlikely]] {
      damage_.note_overrun();
    }
    at_ = end_;
    tag_ = kNoTag;
  }

  uint64_t take(Varint number) {
    move_to(at_ + 1 + number.size);
    return number.value;
  }

  const char* at_ = nullptr;  // At a tag, or the end.
  const char* end_;
  Tag tag_ = kNoTag;
  Damage& damage_;
};

// Calls `visit(number)` for each number of a packed list.
template <Varint (*Read)(const char*, Damage&), class Visit>
inline void for_each_packed(std::string_view list, Damage& damage, Visit visit) {
  if (!list.empty() && static_cast<uint8_t>(list.back()) >= 0x80) return damage.note_overrun();
  for (const char* at = list.data(); at < list.data() + list.size();) {
    const Varint number = Read(at, damage);
    at += number.size;
    visit(number.value);
  }
}

// As write_varint(), but with no branch on the size up to eight bytes. It may write that many.
template <class Bits>
inline char* write_any_varint(char* out, uint64_t value) {
  if (value >> 56 != 0) [[unlikely]] {
    return write_varint(out, value);
  }
  const uint64_t septets = Bits::split_septets(value);
  const auto last = static_cast<size_t>(63 - std::countl_zero(septets | 1)) / 8;
  const uint64_t word = septets | (kHighBits & ((uint64_t{1} << (8 * last)) - 1));
  std::memcpy(out, &word, sizeof word);
  return out + last + 1;
}

// Returns the end of the copy. It may read and write up to 32 bytes further, which spares memcpy's branches on size.
inline char* copy_with_slack(char* out, std::string_view bytes) {
  size_t done = 0;
  do {
    std::memcpy(out + done, bytes.data() + done, 32);
    done += 32;
  } while (done < bytes.size());
  return out + bytes.size();
}

}  // namespace ingle::delta
