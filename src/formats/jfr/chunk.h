// A recording is a series of chunks. Each stands alone: its types and the ids of its constants are its own.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/id_index.h"
#include "base/result.h"
#include "base/time.h"
#include "formats/jfr/schema.h"

namespace ingle::jfr {

inline constexpr std::string_view kMagic{"FLR\0", 4};

// The two kinds of event that the schema does not describe.
inline constexpr uint64_t kMetadataEvent = 0;
inline constexpr uint64_t kCheckpointEvent = 1;

// A field of an event or a constant. A default one is absent, and reads as zero or empty.
struct Value {
  const Field* field = nullptr;
  const char* start = nullptr;
  uint64_t bits = 0;  // Of a number or a reference.

  int64_t integer() const;  // Zero for the value that means "not available".
  double real() const;
};

// The constants of one type. They are found when the chunk is opened, and decoded only if an event needs them.
class Pool {
 public:
  // Numbers ids from 0, those with no constant too.
  uint32_t slot(uint64_t id);
  // Null if there is no such constant.
  const char*& start(uint32_t slot) { return entries_[slot].start; }

 private:
  struct Entry {
    uint64_t id;
    const char* start;
  };

  IdIndex index_;
  std::vector<Entry> entries_;
};

class Chunk {
 public:
  // The chunk at `offset` of `file`, which must outlive it.
  static Result<Chunk> open(std::string_view file, size_t offset);

  size_t size() const { return bytes_.size(); }
  TimeRange time() const { return time_; }
  // False if the JVM was still writing to it.
  bool is_finished() const { return finished_; }
  const Schema& schema() const { return schema_; }

  // Calls `visit(type id, stream of its fields)` for each event, and stops at a failure.
  template <class Visit>
  Status each_event(Visit visit) const {
    for (Stream in(bytes_.substr(kHeaderBytes)); !in.at_end();) {
      const char* start = in.position();
      Stream event = take_event(in);
      const uint64_t type = event.varint();
      if (!event.failed()) INGLE_TRY(visit(type, event));
      if (event.failed()) return damaged("an event", start);
    }
    return {};
  }

  // Reads as many of the first fields of `type` as `values` has room for.
  void read(Stream& in, const Type& type, std::span<Value> values) const {
    for (size_t i = 0; i < values.size(); ++i) {
      const Field& field = type.fields[i];
      const char* start = in.position();
      values[i] = {&field, start, is_varint(field) ? in.varint() : read_field(in, field, 0)};
    }
  }

  // From a place in the chunk to its end.
  Stream stream_at(const char* start) const { return Stream(bytes_.substr(start - bytes_.data())); }

  // These follow references. What is missing is absent or empty.
  Value member(const Value& owner, std::string_view name);
  std::string text(Value value);

  Nanos nanoseconds(const Value& timespan) const;

  // Fails once member() and text() have gone over many times the chunk's size, as only a damaged one makes them.
  Status check_effort() const;

 private:
  static constexpr size_t kHeaderBytes = 68;

  static bool is_varint(const Field& field) {
    return !field.is_array && (field.encoding == Encoding::kReference || field.encoding == Encoding::kLong ||
                               field.encoding == Encoding::kInt);
  }
  static Stream take_event(Stream& in);

  Status read_header(std::string_view rest);
  void index_constants(Stream& checkpoint);
  uint64_t read_field(Stream& in, const Field& field, int depth) const;
  uint64_t read_item(Stream& in, Encoding encoding, size_t type, int depth) const;
  const char* locate(const Value& value);
  Failure damaged(std::string_view what, const char* start) const;

  std::string_view bytes_;
  size_t offset_ = 0;
  size_t schema_offset_ = 0;
  TimeRange time_;
  double ticks_per_nanosecond_ = 1;
  bool finished_ = true;
  Schema schema_;
  std::vector<Pool> pools_;  // By position in the schema.
  int64_t effort_left_ = 0;
};

// The nearest integer that is no further from zero than kMaxTime. Zero for NaN.
int64_t rounded(double value);

}  // namespace ingle::jfr
