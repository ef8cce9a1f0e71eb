// A pprof file as plain data, field for field as in google/pprof's profile.proto, with references resolved.
#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace ingle::pprof {

// A position in one of Message's lists. The file's own ids are gone after parse(), and made anew by serialize().
using Index = uint64_t;
inline constexpr Index kNone = std::numeric_limits<Index>::max();

// A run of items in one of Message's shared lists.
struct Run {
  size_t begin = 0;
  size_t size = 0;
};

struct ValueType {
  Index type = 0;  // Here and below, text is an index into Message::strings.
  Index unit = 0;
};

struct Label {
  Index key = 0;
  Index text = 0;
  int64_t number = 0;
  Index unit = 0;

  bool operator==(const Label&) const = default;
};

struct Sample {
  Run stack;   // In Message::stacks, leaf first.
  Run values;  // In Message::values, one for each sample type.
  Run labels;  // In Message::labels.
};

struct Mapping {
  uint64_t start = 0;
  uint64_t limit = 0;
  uint64_t offset = 0;
  Index file = 0;
  Index build_id = 0;
  bool has_functions = false;
  bool has_filenames = false;
  bool has_line_numbers = false;
  bool has_inline_frames = false;
};

struct Line {
  Index function = kNone;  // Never kNone after parse().
  int64_t line = 0;
  int64_t column = 0;
};

struct Location {
  Index mapping = kNone;
  uint64_t address = 0;
  Run lines;  // In Message::lines, innermost inlined function first.
  bool folded = false;
};

struct Function {
  Index name = 0;
  Index system_name = 0;
  Index file = 0;
  int64_t start_line = 0;
};

struct Message {
  std::vector<ValueType> sample_types;
  std::vector<Sample> samples;
  std::vector<Mapping> mappings;  // The first is the main binary.
  std::vector<Location> locations;
  std::vector<Function> functions;
  std::vector<std::string_view> strings;  // The first is empty. The message does not own them.

  std::vector<Index> stacks;  // Indexes into `locations`.
  std::vector<int64_t> values;
  std::vector<Label> labels;
  std::vector<Line> lines;

  Index drop_frames = 0;
  Index keep_frames = 0;
  int64_t time_nanos = 0;
  int64_t duration_nanos = 0;
  ValueType period_type;
  int64_t period = 0;
  std::vector<Index> comments;
  Index default_sample_type = 0;
  Index doc_url = 0;

  std::span<const Index> stack_of(const Sample& sample) const { return part(stacks, sample.stack); }
  std::span<const int64_t> values_of(const Sample& sample) const { return part(values, sample.values); }
  std::span<const Label> labels_of(const Sample& sample) const { return part(labels, sample.labels); }
  std::span<const Line> lines_of(const Location& location) const { return part(lines, location.lines); }

 private:
  template <class T>
  static std::span<const T> part(const std::vector<T>& list, Run run) {
    return std::span(list).subspan(run.begin, run.size);
  }
};

// Reads uncompressed pprof. Every index in the result is in range, and its strings point into `bytes`.
// Refuses dangling, zero and repeated ids, bad string indexes, wrong value counts, and a file with no sample type.
Result<Message> parse(std::string_view bytes);

struct Times {
  int64_t time_nanos = 0;
  int64_t duration_nanos = 0;
};

// Finds these two without reading the rest. What is absent, or comes after damage, is zero.
Times peek_times(std::string_view bytes);

// Writes uncompressed pprof.
std::string serialize(const Message& message);

}  // namespace ingle::pprof
