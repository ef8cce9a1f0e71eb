#include "server/grafana/message_writer.h"

#include <utility>

#include "base/base64.h"
#include "base/protobuf.h"
#include "base/text.h"
#include "base/valid_utf8.h"

namespace ingle::grafana {
namespace {

void append_tag(std::string& out, Field field, WireType type) {
  append_varint(out, uint64_t{field.number} << 3 | static_cast<uint8_t>(type));
}

std::string_view bytes_of(std::span<const double> values) {
  static_assert(std::endian::native == std::endian::little);
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

template <class Integer>
std::string packed(std::span<const Integer> values) {
  std::string out;
  for (const int64_t value : values) append_varint(out, static_cast<uint64_t>(value));
  return out;
}

}  // namespace

Result<std::string> MessageWriter::write(Codec codec, const std::function<Status(MessageWriter&)>& fill) {
  MessageWriter writer(codec);
  Status status;
  writer.json_.object([&] { status = fill(writer); });
  INGLE_TRY(status);
  return writer.is_json() ? writer.json_.take() : std::move(writer.proto_);
}

void MessageWriter::text(Field field, std::string_view value) {
  is_json() ? json_.field(field.name, value) : bytes(field, with_valid_utf8(value));
}

void MessageWriter::texts(Field field, std::span<const std::string> values) {
  if (is_json()) return json_.key(field.name).array(values);
  for (const std::string& value : values) text(field, value);
}

void MessageWriter::bytes(Field field, std::string_view value) {
  if (is_json()) return json_.field(field.name, to_base64(value));
  append_tag(proto_, field, WireType::kBytes);
  append_sized_bytes(proto_, value);
}

void MessageWriter::flag(Field field, bool value) {
  is_json() ? json_.field(field.name, value) : unsigned_integer(field, value ? 1 : 0);
}

void MessageWriter::integer(Field field, int64_t value) {
  is_json() ? json_.field(field.name, std::to_string(value)) : unsigned_integer(field, static_cast<uint64_t>(value));
}

void MessageWriter::integers(Field field, std::span<const int64_t> values) {
  if (!is_json()) return bytes(field, packed(values));
  json_.key(field.name).array(values, [&](int64_t value) { json_.value(std::to_string(value)); });
}

void MessageWriter::integers(Field field, std::span<const int32_t> values) {
  is_json() ? json_.key(field.name).array(values) : bytes(field, packed(values));
}

void MessageWriter::unsigned_integer(Field field, uint64_t value) {
  if (is_json()) return json_.field(field.name, std::to_string(value));
  if (value == 0) return;
  append_tag(proto_, field, WireType::kVarint);
  append_varint(proto_, value);
}

void MessageWriter::real(Field field, double value) {
  if (is_json()) return json_.field(field.name, value);
  append_tag(proto_, field, WireType::kFixed64);
  proto_ += bytes_of({&value, 1});
}

void MessageWriter::reals(Field field, std::span<const double> values) {
  is_json() ? json_.key(field.name).array(values) : bytes(field, bytes_of(values));
}

void MessageWriter::message(Field field, const Fill& fill) {
  if (is_json()) return json_.key(field.name).object(fill);
  std::string outer = std::exchange(proto_, {});
  fill();
  const std::string inner = std::exchange(proto_, std::move(outer));
  bytes(field, inner);
}

void MessageWriter::labels(Field field, const Labels& values) {
  messages(field, values, [&](const auto& label) {
    text({1, "name"}, label.first);
    text({2, "value"}, label.second);
  });
}

}  // namespace ingle::grafana
