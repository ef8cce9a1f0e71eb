#include "formats/jfr/chunk.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/hash.h"

namespace ingle::jfr {
namespace {

constexpr int kMaxNesting = 16;  // Of structures within structures. Real ones stay under four.
constexpr int64_t kEffortPerByte = 64;

// A chunk's constants come after its events, so half a chunk is of no use.
Failure incomplete(std::string_view problem, size_t offset) {
  const std::string remedy =
      offset == 0 ? "copy the file again, or stop or dump the recording first"
                  : fmt::format("copy the file again, or keep the whole chunks before it with `head -c {}`", offset);
  return fail(Fault::kBadInput,
              fmt::format("the recording is cut off: the chunk at byte {} {}; {}", offset, problem, remedy));
}

}  // namespace

int64_t rounded(double value) {
  constexpr double kLimit = 4.6e18;
  return std::isnan(value) ? 0 : std::llround(std::clamp(value, -kLimit, kLimit));
}

int64_t Value::integer() const {
  if (field == nullptr) return 0;
  if (field->encoding == Encoding::kFloat || field->encoding == Encoding::kDouble) return rounded(real());
  if (field->encoding == Encoding::kInt)
    return static_cast<int32_t>(bits) == INT32_MIN ? 0 : static_cast<int32_t>(bits);
  return static_cast<int64_t>(bits) == INT64_MIN ? 0 : static_cast<int64_t>(bits);
}

double Value::real() const {
  if (field == nullptr) return 0;
  if (field->encoding != Encoding::kFloat && field->encoding != Encoding::kDouble)
    return static_cast<double>(integer());
  const double value = field->encoding == Encoding::kFloat ? std::bit_cast<float>(static_cast<uint32_t>(bits))
                                                           : std::bit_cast<double>(bits);
  return std::abs(value) < 0x1p63 ? value : 0;
}

uint32_t Pool::slot(uint64_t id) {
  const uint32_t found = index_.find_or_add(hash_words(id), [&](uint32_t known) { return entries_[known].id == id; });
  if (found == entries_.size()) entries_.push_back({id, nullptr});
  return found;
}

Result<Chunk> Chunk::open(std::string_view file, size_t offset) {
  Chunk chunk;
  chunk.offset_ = offset;
  INGLE_TRY(chunk.read_header(file.substr(offset)));

  const char* schema_start = chunk.bytes_.data() + chunk.schema_offset_;
  Stream rest = chunk.stream_at(schema_start);
  Stream event = take_event(rest);
  std::optional<Schema> schema = event.varint() == kMetadataEvent ? read_schema(event) : std::nullopt;
  if (!schema) return chunk.damaged("the metadata", schema_start);
  chunk.schema_ = std::move(*schema);
  chunk.pools_.resize(chunk.schema_.types.size());
  chunk.effort_left_ = kEffortPerByte * static_cast<int64_t>(chunk.size());

  INGLE_TRY(chunk.each_event([&chunk](uint64_t type, Stream& in) -> Status {
    if (type != kCheckpointEvent) return {};
    const char* start = in.position();
    chunk.index_constants(in);
    return in.failed() ? chunk.damaged("the constant pool", start) : Status();
  }));
  return chunk;
}

Status Chunk::read_header(std::string_view rest) {
  if (!rest.starts_with(kMagic.substr(0, rest.size()))) {
    return fail(Fault::kBadInput,
                fmt::format("what follows byte {0} is no chunk; keep the part before it with `head -c {0}`", offset_));
  }
  Stream in(rest);
  in.bytes(kMagic.size());
  const uint64_t major = in.big_endian(2);
  const uint64_t minor = in.big_endian(2);
  if (!in.failed() && major != 1 && major != 2) {
    return fail(
        Fault::kBadInput,
        fmt::format(
            "the chunk at byte {} is of version {}.{}, and only 1 and 2 are read; record with OpenJDK 8u262 or later",
            offset_, major, minor));
  }
  const uint64_t size = in.big_endian(8);
  in.big_endian(8);  // Where the last checkpoint is. They are all met on the way through the events.
  schema_offset_ = in.big_endian(8);
  const uint64_t start = in.big_endian(8);
  const uint64_t duration = in.big_endian(8);
  in.big_endian(8);  // The start in ticks.
  const uint64_t ticks_per_second = in.big_endian(8);
  finished_ = in.big_endian(4) >> 24 == 0;

  if (in.failed()) return incomplete("ends within its header", offset_);
  if (size == 0 || schema_offset_ == 0) return incomplete("was still being written", offset_);
  if (size > rest.size()) return incomplete(fmt::format("has {} of its {} bytes", rest.size(), size), offset_);
  bytes_ = rest.substr(0, size);
  if (schema_offset_ < kHeaderBytes || schema_offset_ >= size) return damaged("the header", bytes_.data());

  if (start <= kMaxTime && duration <= kMaxTime - start) {
    time_ = {static_cast<Nanos>(start), static_cast<Nanos>(start + duration)};
  }
  if (ticks_per_second != 0) ticks_per_nanosecond_ = static_cast<double>(ticks_per_second) / kSecond;
  return {};
}

// An event's size includes the bytes that state it. One that does not fit yields an empty stream.
Stream Chunk::take_event(Stream& in) {
  const size_t before = in.remaining();
  const uint64_t size = in.varint();
  return Stream(in.bytes(size - (before - in.remaining())));
}

void Chunk::index_constants(Stream& checkpoint) {
  checkpoint.varint();  // Start.
  checkpoint.varint();  // Duration.
  checkpoint.varint();  // The distance to the one before.
  checkpoint.byte();    // Why it was written.
  for (size_t pools = checkpoint.count(); pools > 0 && !checkpoint.failed(); --pools) {
    const size_t type = schema_.find(checkpoint.varint());
    size_t left = checkpoint.count();
    if (type == kAbsent && left > 0) checkpoint.give_up();
    for (; left > 0 && !checkpoint.failed(); --left) {
      const uint32_t slot = pools_[type].slot(checkpoint.varint());
      pools_[type].start(slot) = checkpoint.position();
      read_item(checkpoint, schema_.types[type].encoding, type, 0);
    }
  }
}

uint64_t Chunk::read_field(Stream& in, const Field& field, int depth) const {
  if (!field.is_array) return read_item(in, field.encoding, field.type, depth);
  for (size_t left = in.count(); left > 0 && !in.failed(); --left) read_item(in, field.encoding, field.type, depth);
  return 0;
}

// Yields the bits of a number or a reference, and passes over anything else.
uint64_t Chunk::read_item(Stream& in, Encoding encoding, size_t type, int depth) const {
  switch (encoding) {
    case Encoding::kByte:
      return in.byte();
    case Encoding::kFloat:
      return in.big_endian(4);
    case Encoding::kDouble:
      return in.big_endian(8);
    case Encoding::kString:
      in.skip_string();
      return 0;
    case Encoding::kStruct:
      break;
    default:
      return in.varint();
  }
  // With no empty structure within another, the work is bounded by the bytes that are read.
  const std::vector<Field>& fields = schema_.types[type].fields;
  if (depth > kMaxNesting || (fields.empty() && depth > 0)) return in.give_up();
  for (const Field& field : fields) {
    if (in.failed()) break;
    is_varint(field) ? in.varint() : read_field(in, field, depth + 1);
  }
  return 0;
}

// Where the content of a value is, or null.
const char* Chunk::locate(const Value& value) {
  if (value.field == nullptr || value.field->is_array || effort_left_ < 0) return nullptr;
  if (value.field->encoding != Encoding::kReference) return value.start;
  Pool& constants = pools_[value.field->type];
  return constants.start(constants.slot(value.bits));
}

Value Chunk::member(const Value& owner, std::string_view name) {
  const char* start = locate(owner);
  if (start == nullptr) return {};
  Stream in = stream_at(start);
  Value found;
  for (const Field& field : schema_.types[owner.field->type].fields) {
    if (field.name == name) {
      found = {&field, in.position(), 0};
      if (!field.is_array) found.bits = read_field(in, field, 1);
    } else {
      read_field(in, field, 1);
    }
    if (found.field != nullptr || in.failed()) break;
  }
  effort_left_ -= in.position() - start;
  return in.failed() ? Value{} : found;
}

std::string Chunk::text(Value value) {
  // A symbol, a thread state and their like are structures around one string.
  for (int hops = 0; hops < kMaxNesting; ++hops) {
    const char* start = locate(value);
    if (start == nullptr) break;
    const Type& type = schema_.types[value.field->type];
    if (type.encoding != Encoding::kString) {
      if (type.fields.empty()) break;
      value = member(value, type.fields[0].name);
      continue;
    }
    Stream in = stream_at(start);
    if (in.take_string_reference()) {
      Pool& strings = pools_[value.field->type];
      start = strings.start(strings.slot(in.varint()));
      if (start == nullptr) break;
      in = stream_at(start);
    }
    std::string result = in.string();
    effort_left_ -= in.position() - start;
    return result;
  }
  return {};
}

Nanos Chunk::nanoseconds(const Value& timespan) const {
  const double length = std::max(0.0, timespan.real());
  switch (timespan.field == nullptr ? Unit::kNone : timespan.field->unit) {
    case Unit::kTicks:
      return rounded(std::floor(length / ticks_per_nanosecond_));
    case Unit::kMicroseconds:
      return rounded(length * 1000);
    case Unit::kMilliseconds:
      return rounded(length * kMillisecond);
    case Unit::kSeconds:
      return rounded(length * kSecond);
    default:
      return rounded(length);
  }
}

Status Chunk::check_effort() const {
  if (effort_left_ >= 0) return {};
  return fail(Fault::kBadInput, fmt::format("the names in the chunk at byte {} expand to over {} times its size",
                                            offset_, kEffortPerByte));
}

Failure Chunk::damaged(std::string_view what, const char* start) const {
  return fail(Fault::kBadInput, fmt::format("{} at byte {} is damaged; copy the file again, as binary data", what,
                                            offset_ + static_cast<size_t>(start - bytes_.data())));
}

}  // namespace ingle::jfr
