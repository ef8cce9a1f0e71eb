#include "lnt/sections.h"

#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "lnt/parts.h"

namespace ingle::lnt {

std::string_view part_name(Section section) {
  static constexpr std::array<std::string_view, kSectionCount> kNames = {
      "section Header",        "section CounterNamePool", "section TopLevelCounters", "section LineCounters",
      "section LineAddresses", "section LineText",        "section TextPool",         "section Functions"};
  return kNames[section];
}

Result<Sections> split_sections(std::string_view blob) {
  FieldReader table("section table", blob);
  if (table.number() != kVersion2Byte) table.reject("the version is not 2");
  std::array<std::pair<uint64_t, uint64_t>, kSectionCount> places;
  bool external_pool = false;
  for (size_t i = 0; i < kSectionCount; ++i) {
    places[i] = {table.number(), table.number()};
    if (i == kTextPool) external_pool = !table.text().empty();
  }
  INGLE_TRY(table.status());
  if (external_pool) return damage(part_name(kTextPool), "it is said to be in another file, which cannot be read");

  Sections sections;
  for (size_t i = 0; i < kSectionCount; ++i) {
    const auto [offset, size] = places[i];
    Cursor bodies(blob.substr(table.position()));
    bodies.bytes(offset);
    sections[i] = bodies.bytes(size);
    if (!bodies.failed()) continue;
    return damage(part_name(Section{i}),
                  fmt::format("its {} bytes at offset {} are not within the {} after the table; the profile is cut off "
                              "or damaged",
                              size, offset, blob.size() - table.position()));
  }
  return sections;
}

std::string join_sections(const Sections& sections) {
  std::string blob(1, kVersion2Byte);
  uint64_t offset = 0;
  for (size_t i = 0; i < kSectionCount; ++i) {
    append_varint(blob, offset);
    append_varint(blob, sections[i].size());
    if (i == kTextPool) blob += '\n';
    offset += sections[i].size();
  }
  for (const std::string_view body : sections) blob += body;
  return blob;
}

FieldReader::FieldReader(std::string_view part, std::string_view bytes, uint64_t offset)
    : part_(part), bytes_(bytes), in_(bytes) {
  in_.bytes(offset);
  field_ = in_.position();
  if (in_.failed()) cause_ = fmt::format("the offset {} is past its {} bytes", offset, bytes.size());
}

uint64_t FieldReader::checked_number(uint64_t value) {
  const size_t room = bytes_.data() + bytes_.size() - field_;
  if (in_.failed()) return reject(room < kMaxVarintBytes ? "a number is cut off" : "a number is over 10 bytes long");
  return field_[kMaxVarintBytes - 1] > 1 ? reject("a number is over 64 bits") : value;
}

float FieldReader::single() {
  const uint64_t bits = number();
  const auto value = std::bit_cast<float>(static_cast<uint32_t>(bits));
  if (bits <= UINT32_MAX && std::isfinite(value)) return value;
  reject(bits > UINT32_MAX ? "a float is over 32 bits" : "a float is infinite or not a number");
  return 0;
}

std::string_view FieldReader::text() {
  field_ = in_.position();
  const std::string_view text = in_.bytes(bytes_.substr(position()).find('\n'));
  in_.bytes(1);
  if (!in_.failed() && is_utf8(text)) return text;
  reject(in_.failed() ? "a text is cut off" : "a text is not UTF-8");
  return {};
}

size_t FieldReader::count(size_t least_bytes) {
  const uint64_t value = number();
  expect_room(value, least_bytes);
  return failed() ? 0 : value;
}

void FieldReader::expect_room(uint64_t count, uint64_t least_bytes) {
  if (least_bytes == 0 || count <= in_.remaining() / least_bytes) return;
  reject(fmt::format("{} items cannot fit in the {} bytes that are left", count, in_.remaining()));
}

uint64_t FieldReader::reject(std::string_view cause) {
  if (cause_.empty()) cause_ = fmt::format("at byte {}: {}", field_ - bytes_.data(), cause);
  return in_.give_up();
}

Status FieldReader::status() const {
  if (failed()) return damage(part_, cause_);
  return {};
}

}  // namespace ingle::lnt
