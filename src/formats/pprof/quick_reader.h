// Reads protobuf fields that are encoded as profilers usually encode them, several times as fast as a ProtoReader.
// It explains nothing: a message that it does not finish is read again by a ProtoReader.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include "base/protobuf.h"
#include "base/varint.h"
#include "formats/pprof_message.h"

namespace ingle::pprof {

class QuickReader {
 public:
  // Bounds are checked once for each field, so it may read this far past the end of the message.
  static constexpr size_t kSlack = 1 + kMaxVarintBytes;

  explicit QuickReader(std::string_view message) : at_(message.data()), end_(message.data() + message.size()) {}

  // Whether every field was taken, and all were whole.
  bool finished() const { return at_ == end_; }
  const char* position() const { return at_; }

  // Whether the fields that were taken were all whole. Only then is there a rest.
  bool whole() const { return at_ <= end_; }
  std::string_view rest() const { return {at_, end_}; }

  // Whether the next field is this one. If so its tag is taken, and its value must be read.
  bool take(uint8_t field, WireType type) {
    if (at_ >= end_ || static_cast<uint8_t>(*at_) != (field << 3 | static_cast<uint8_t>(type))) return false;
    ++at_;
    return true;
  }

  // Zero if the next field is another.
  uint64_t number(uint8_t field) { return take(field, WireType::kVarint) ? varint() : 0; }

  uint64_t varint() {
    const uint64_t first = static_cast<uint8_t>(at_[0]);
    const uint64_t second = static_cast<uint8_t>(at_[1]);
    if ((first & second) >= 0x80) return long_varint();
    const uint64_t goes_on = first >> 7;  // Too irregular to predict, so no branch depends on it.
    at_ += 1 + goes_on;
    return (first & 0x7F) | (second << 7 & (0 - goes_on));
  }

  std::string_view bytes() {
    const uint64_t size = static_cast<uint8_t>(*at_) < 0x80 ? static_cast<uint8_t>(*at_++) : varint();
    if (at_ > end_ || size > static_cast<size_t>(end_ - at_)) return {end_, give_up()};
    at_ += size;
    return {at_ - size, size};
  }

  // Takes this field's part of a repeated number, whether packed or not, if it is the next.
  template <class Number>
  bool append_numbers(uint8_t field, std::vector<Number>& out) {
    if (take(field, WireType::kBytes)) {
      append_packed(bytes(), out);
    } else if (take(field, WireType::kVarint)) {
      out.push_back(static_cast<Number>(varint()));
    } else {
      return false;
    }
    return true;
  }

  // Leaves it unfinished for good. Returns 0.
  uint64_t give_up() {
    at_ = end_ + 1;
    return 0;
  }

 private:
  uint64_t long_varint() {
    uint64_t value = 0;
    const char* next = read_varint(at_, at_ + kMaxVarintBytes, value);
    if (next == nullptr) return give_up();
    at_ = next;
    return value;
  }

  template <class Number>
  void append_packed(std::string_view packed, std::vector<Number>& out) {
    constexpr size_t kPieceBytes = 256;
    Number numbers[kPieceBytes];
    uint64_t value = 0;
    uint64_t shift = 0;
    uint64_t all_shifts = 0;
    while (!packed.empty()) {
      const std::string_view piece = packed.substr(0, kPieceBytes);
      packed.remove_prefix(piece.size());
      Number* next = numbers;
      for (const char byte : piece) {
        const int64_t goes_on = int64_t{static_cast<int8_t>(byte)} >> 7;  // All ones, or zero.
        value |= uint64_t{byte & 0x7FU} << (shift & 63);
        *next = static_cast<Number>(value);
        next += 1 + goes_on;
        value &= goes_on;
        shift = (shift + 7) & goes_on;
        all_shifts |= shift;
      }
      out.insert(out.end(), numbers, next);
    }
    if (shift != 0 || all_shifts > 63) give_up();
  }

  const char* at_;
  const char* end_;
};

// Reads a label whose tag has been taken.
inline void read_usual_label(QuickReader& sample, Label& label) {
  QuickReader in(sample.bytes());
  label.key = in.number(1);
  label.text = in.number(2);
  label.number = static_cast<int64_t>(in.number(3));
  label.unit = in.number(4);
  if (!in.finished()) sample.give_up();
}

// Adds its lines to `lines`, and returns its id. Its mapping and functions are left as the file's ids.
inline uint64_t read_usual_location(QuickReader& in, Location& location, std::vector<Line>& lines) {
  const uint64_t id = in.number(1);
  location.mapping = in.number(2);
  location.address = in.number(3);
  location.lines.begin = lines.size();
  for (; in.take(4, WireType::kBytes); ++location.lines.size) {
    QuickReader part(in.bytes());
    Line& line = lines.emplace_back();
    line.function = part.number(1);
    line.line = static_cast<int64_t>(part.number(2));
    line.column = static_cast<int64_t>(part.number(3));
    if (!part.finished()) in.give_up();
  }
  if (in.take(2, WireType::kVarint)) location.mapping = in.varint();  // Go writes it last.
  location.folded = in.number(5) != 0;
  return id;
}

// The part of `bytes` that a QuickReader may be given.
inline std::string_view quick_part(std::string_view bytes) {
  return bytes.substr(0, bytes.size() - std::min(bytes.size(), QuickReader::kSlack));
}

// About how many items of each kind a profile has, so that its lists need not grow.
struct Census {
  size_t samples = 1;
  size_t sample_bytes = 0;
  size_t sample_types = 0;
  size_t locations = 1;
  size_t functions = 1;
  size_t strings = QuickReader::kSlack;

  explicit Census(std::string_view bytes) {
    const std::string_view part = quick_part(bytes);
    for (QuickReader in(part); in.position() < part.data() + part.size();) {
      const uint64_t tag = static_cast<uint8_t>(*in.position());
      const auto field = static_cast<uint8_t>(tag >> 3);
      if (in.take(field, WireType::kBytes)) {
        count(field, in.bytes().size());
      } else if (in.take(field, WireType::kVarint)) {
        in.varint();
      } else {
        return;
      }
    }
  }

  void count(uint8_t field, size_t size) {
    if (field == 2) sample_bytes += size;
    sample_types += field == 1;
    samples += field == 2;
    locations += field == 4;
    functions += field == 5;
    strings += field == 6;
  }
};

}  // namespace ingle::pprof
