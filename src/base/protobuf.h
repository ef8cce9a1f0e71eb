// The protobuf wire format, without schemas or generated code.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "base/cursor.h"
#include "base/result.h"

namespace ingle {

enum class WireType : uint8_t { kVarint = 0, kFixed64 = 1, kBytes = 2, kFixed32 = 5 };

// The first damage that the readers of one input met.
class ProtoDamage {
 public:
  explicit ProtoDamage(std::string_view input) : input_(input) {}

  bool found() const { return cause_ != nullptr; }
  void note(const char* position, const char* cause) {
    if (found()) return;
    position_ = position;
    cause_ = cause;
  }

  // "at byte N: cause" if there was damage.
  Status status() const;

 private:
  std::string_view input_;
  const char* position_ = nullptr;
  const char* cause_ = nullptr;
};

// Walks the fields of one message: `while (reader.next()) switch (reader.field()) ...`.
// A field that is not read is skipped. After any damage, next() is false in all readers of the same input.
class ProtoReader {
 public:
  ProtoReader(std::string_view message, ProtoDamage& damage) : cursor_(message), damage_(damage) {}

  bool next() {
    if (cursor_.at_end() || damage_.found()) return false;
    start_ = cursor_.position();
    const uint64_t tag = cursor_.varint();
    field_ = tag >> 3;
    type_ = static_cast<WireType>(tag & 7);
    if (type_ == WireType::kVarint) {
      number_ = cursor_.varint();
    } else if (type_ == WireType::kBytes) {
      bytes_ = cursor_.sized_bytes();
    } else if (type_ == WireType::kFixed64 || type_ == WireType::kFixed32) {
      bytes_ = cursor_.bytes(type_ == WireType::kFixed64 ? 8 : 4);
    } else {
      return damaged("a field has an unknown wire type");
    }
    if (cursor_.failed()) return damaged("a field is cut off or runs past the end of its message");
    return field_ != 0 || damaged("a field has the number 0");
  }

  uint64_t field() const { return field_; }
  const char* field_start() const { return start_; }

  uint64_t number() { return type_ == WireType::kVarint || damaged("a field should hold a number") ? number_ : 0; }
  int64_t signed_number() { return static_cast<int64_t>(number()); }
  std::string_view bytes() {
    return type_ == WireType::kBytes || damaged("a field should hold bytes") ? bytes_ : std::string_view();
  }
  ProtoReader message() { return {bytes(), damage_}; }

  // Appends this field's part of a repeated number, whether packed or not.
  template <class Numbers>
  void append_numbers(Numbers& out) {
    using Value = typename Numbers::value_type;
    if (type_ != WireType::kBytes) return out.push_back(static_cast<Value>(number()));
    Cursor packed(bytes_);
    while (!packed.at_end()) out.push_back(static_cast<Value>(packed.varint()));
    if (packed.failed()) damaged("a packed number is cut off or too long");
  }

 private:
  bool damaged(const char* cause) {
    damage_.note(start_, cause);
    return false;
  }

  Cursor cursor_;
  ProtoDamage& damage_;
  const char* start_ = nullptr;
  uint64_t field_ = 0;
  WireType type_ = WireType::kVarint;
  uint64_t number_ = 0;
  std::string_view bytes_;
};

class ProtoWriter {
 public:
  // Leaves a zero out, as proto3 does.
  void number(uint32_t field, uint64_t value);
  void bytes(uint32_t field, std::string_view value);
  // Leaves an empty list out. Signed numbers take their two's complement, as int64 fields do.
  void packed(uint32_t field, std::span<const uint64_t> values);
  void packed(uint32_t field, std::span<const int64_t> values);

  // Writes a nested message, whose fields `fill()` adds to this same writer.
  template <class Fill>
  void message(uint32_t field, Fill fill) {
    const size_t start = begin_sized(field);
    fill();
    end_sized(start);
  }

  std::string take() { return std::move(out_); }

 private:
  void tag(uint32_t field, WireType type);
  size_t begin_sized(uint32_t field);
  void end_sized(size_t start);

  std::string out_;
};

}  // namespace ingle
