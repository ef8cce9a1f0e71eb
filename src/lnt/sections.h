// The frame of version 2: its table of sections, and the three kinds of field in them.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/cursor.h"
#include "base/result.h"

namespace ingle::lnt {

inline constexpr char kVersion2Byte = 2;

// In the order of the table.
enum Section : size_t {
  kHeader,
  kCounterNamePool,
  kTopLevelCounters,
  kLineCounters,
  kLineAddresses,
  kLineText,
  kTextPool,
  kFunctions,
  kSectionCount,
};

inline constexpr std::array kBzip2Sections = {kLineCounters, kLineAddresses, kLineText, kTextPool};

// "section LineText", as failures start.
std::string_view part_name(Section section);

// The bodies as they are stored.
using Sections = std::array<std::string_view, kSectionCount>;

Result<Sections> split_sections(std::string_view blob);
std::string join_sections(const Sections& sections);

// Reads the fields of one section. The first failure is kept for status(), and after it every field is zero or empty.
class FieldReader {
 public:
  FieldReader(std::string_view part, std::string_view bytes, uint64_t offset = 0);

  uint64_t number() {
    field_ = in_.position();
    const uint64_t value = in_.varint();
    if (in_.failed() || static_cast<size_t>(in_.position() - field_) == kMaxVarintBytes) return checked_number(value);
    return value;
  }

  // Finite.
  float single();

  // Valid UTF-8, without its line feed.
  std::string_view text();

  // The number of items that follow, each of `least_bytes` or more.
  size_t count(size_t least_bytes);

  // Fails unless that many such items could follow.
  void expect_room(uint64_t count, uint64_t least_bytes);

  // Fails at the start of the last field. Returns 0.
  uint64_t reject(std::string_view cause);

  bool failed() const { return in_.failed(); }
  Status status() const;
  size_t position() const { return in_.position() - bytes_.data(); }

 private:
  uint64_t checked_number(uint64_t value);

  std::string_view part_;
  std::string_view bytes_;
  Cursor in_;
  const char* field_ = nullptr;  // Where the last one starts.
  std::string cause_;
};

}  // namespace ingle::lnt
