#include "base/protobuf.h"

#include <fmt/core.h>

namespace ingle {

Status ProtoDamage::status() const {
  if (!found()) return {};
  return fail(Fault::kBadInput, fmt::format("at byte {}: {}", position_ - input_.data(), cause_));
}

void ProtoWriter::number(uint32_t field, uint64_t value) {
  if (value == 0) return;
  tag(field, WireType::kVarint);
  append_varint(out_, value);
}

void ProtoWriter::bytes(uint32_t field, std::string_view value) {
  tag(field, WireType::kBytes);
  append_sized_bytes(out_, value);
}

void ProtoWriter::packed(uint32_t field, std::span<const uint64_t> values) {
  if (values.empty()) return;
  message(field, [&] {
    for (const uint64_t value : values) append_varint(out_, value);
  });
}

void ProtoWriter::packed(uint32_t field, std::span<const int64_t> values) {
  packed(field, std::span(reinterpret_cast<const uint64_t*>(values.data()), values.size()));
}

void ProtoWriter::tag(uint32_t field, WireType type) {
  append_varint(out_, uint64_t{field} << 3 | static_cast<uint8_t>(type));
}

// Most nested messages are under 128 bytes, so one byte is kept for the length and widened when it is not enough.
size_t ProtoWriter::begin_sized(uint32_t field) {
  tag(field, WireType::kBytes);
  out_.push_back('\0');
  return out_.size();
}

void ProtoWriter::end_sized(size_t start) {
  const size_t size = out_.size() - start;
  if (size >= 0x80) out_.insert(start, varint_size(size) - 1, '\0');
  write_varint(&out_[start - 1], size);
}

}  // namespace ingle
