// A chunk's metadata event, which gives the layout of all else in the chunk.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "formats/jfr/stream.h"

namespace ingle::jfr {

enum class Encoding : uint8_t { kByte, kInt, kLong, kFloat, kDouble, kString, kStruct, kReference };

// What a field's annotations say that it counts.
enum class Unit : uint8_t { kNone, kBytes, kTicks, kNanoseconds, kMicroseconds, kMilliseconds, kSeconds };

inline constexpr size_t kAbsent = SIZE_MAX;

struct Field {
  std::string name;
  size_t type = 0;  // A position in Schema::types.
  Encoding encoding = Encoding::kStruct;
  bool is_array = false;
  Unit unit = Unit::kNone;
};

struct Type {
  std::string name;
  Encoding encoding = Encoding::kStruct;  // Never kReference.
  std::vector<Field> fields;

  // The position of a field, or kAbsent.
  size_t find(std::string_view field_name) const;
};

struct Schema {
  std::vector<Type> types;
  std::unordered_map<uint64_t, size_t> positions;

  // The position of the type with this id, or kAbsent.
  size_t find(uint64_t id) const;
};

// `in` stands after the event's size and type. Yields nothing if the event is damaged.
std::optional<Schema> read_schema(Stream in);

}  // namespace ingle::jfr
