#include "delta/wire.h"

#include <fmt/core.h>

#include "base/cursor.h"
#include "base/protobuf.h"

namespace ingle::delta {

Failure Damage::at(size_t position) const { return broken(position, fmt::format(fmt::runtime(cause_), number_)); }

Failure broken(size_t position, std::string_view cause) {
  return fail(Fault::kBadInput, fmt::format("at byte {}: {}", position, cause));
}

Extent measure_field(const char* at, const char* end, Damage& damage) {
  Cursor cursor({at, static_cast<size_t>(end - at)});
  Extent field{.tag = cursor.varint()};
  field.after_tag = field.body = cursor.position();
  const auto type = static_cast<WireType>(field.tag % 8);
  if (type == WireType::kVarint) {
    cursor.varint();
  } else if (type == WireType::kBytes) {
    field.body = cursor.sized_bytes().data();
  } else if (type == WireType::kFixed64 || type == WireType::kFixed32) {
    cursor.bytes(type == WireType::kFixed64 ? 8 : 4);
  } else {
    damage.note("a field has an unknown wire type");
  }
  if (cursor.failed()) damage.note_overrun();
  if (field.tag / 8 == 0) damage.note("a field has the number 0");
  if (!damage.found()) field.end = cursor.position();
  return field;
}

Varint read_longest_varint(const char* at, Damage& damage) {
  uint64_t value = 0;
  if (const char* end = read_varint(at, at + kMaxVarintBytes, value)) return {value, static_cast<size_t>(end - at)};
  damage.note("a number is longer than ten bytes");
  return {0, kMaxVarintBytes};
}

Fields::Known Fields::find_known(const char* at, const char* end, Schema schema, Damage& damage) {
  while (at < end) {
    const Extent field = measure_field(at, end, damage);
    if (field.end == nullptr) break;
    if (schema.has_tag(field.tag)) return {field.after_tag - 1, static_cast<Tag>(field.tag)};
    if (schema.has_field(field.tag / 8)) damage.note("field {} has the wrong wire type", field.tag / 8);
    at = field.end;
  }
  return {end, kNoTag};
}

}  // namespace ingle::delta
