// Wire bytes to pprof::Message: one pass reads the fields in whatever order they come, a second resolves references.
// Samples, locations and functions are tried with a QuickReader first. Only the general reader refuses anything.
#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "base/huge_pages.h"
#include "base/protobuf.h"
#include "formats/pprof/outline.h"
#include "formats/pprof/quick_reader.h"

namespace ingle::pprof {
namespace {

class Parser {
 public:
  explicit Parser(std::string_view bytes) : bytes_(bytes), damage_(bytes) {}

  Result<Message> parse() {
    reserve(Census(bytes_));
    INGLE_TRY(read_all());
    return std::move(out_);
  }

  Result<Outline> parse_outline() {
    Outline& outline = outline_.emplace();
    const size_t guess = std::min<size_t>(bytes_.size() / 64, 1 << 16);  // A census would cost more than it saves.
    outline.samples.reserve(guess);
    outline.locations.reserve(2 * guess);
    out_.functions.reserve(guess);
    function_ids_.reserve(guess);
    out_.strings.reserve(guess);
    INGLE_TRY(read_all());
    outline.message = std::move(out_);
    outline.mapping_ids = std::move(mapping_ids_);
    outline.function_ids = std::move(function_ids_);
    return std::move(outline);
  }

 private:
  Status read_all() {
    if (bytes_.empty()) return fail(Fault::kBadInput, "the profile is empty");
    for (size_t at = 0; at < bytes_.size();) at = read_one_field(read_usual_fields(at));
    INGLE_TRY(damage_.status());
    INGLE_TRY(check_tables());
    INGLE_TRY(index(mapping_ids_, "mapping"));
    INGLE_TRY(index(function_ids_, "function"));
    INGLE_TRY(index(location_ids_, "location"));
    INGLE_TRY(resolve_locations());
    return resolve_samples();
  }

  void reserve(const Census& census) {
    out_.samples.reserve(census.samples);
    sample_starts_.reserve(census.samples);
    out_.stacks.reserve(census.sample_bytes / 4 * 3);  // A guess. Room that is not used is never touched.
    prefer_huge_pages(out_.stacks);
    out_.labels.reserve(census.samples);
    out_.values.reserve(std::min(census.samples * census.sample_types, census.sample_bytes));
    out_.locations.reserve(census.locations);
    out_.lines.reserve(2 * census.locations);
    location_ids_.reserve(census.locations);
    out_.functions.reserve(census.functions);
    function_ids_.reserve(census.functions);
    out_.strings.reserve(census.strings);
  }

  // Reads from byte `at` up to the first field that is rare, oddly encoded or damaged, and returns where that starts.
  [[gnu::flatten]] size_t read_usual_fields(size_t at) {
    const std::string_view part = quick_part(bytes_);
    if (at >= part.size()) return at;
    const char* end = part.data() + part.size();
    for (QuickReader in(part.substr(at));;) {
      const char* start = in.position();
      const auto field = static_cast<uint8_t>(static_cast<uint8_t>(*start) >> 3);
      if (!in.take(field, WireType::kBytes)) return start - bytes_.data();
      const std::string_view content = in.bytes();
      if (in.position() > end || !read_usual_field(field, content, start)) return start - bytes_.data();
    }
  }

  // The list that records with this field number go to unread, if any.
  std::vector<std::string_view>* unread(uint64_t field) {
    if (!outline_) return nullptr;
    return field == 2 ? &outline_->samples : field == 4 ? &outline_->locations : nullptr;
  }

  // These change nothing if they return false.
  bool read_usual_field(uint8_t field, std::string_view content, const char* start) {
    if (auto* records = unread(field)) {
      records->emplace_back(content.data(), content.size());
      return true;
    }
    if (field == 2) return read_usual_sample(QuickReader(content), start);
    if (field == 4) return read_usual_location(QuickReader(content), start);
    if (field == 5) return read_usual_function(QuickReader(content), start);
    if (field == 6) out_.strings.emplace_back(content.data(), content.size());
    return field == 6;
  }

  bool read_usual_sample(QuickReader in, const char* start) {
    Sample& sample = begin_sample();
    while (in.append_numbers(1, out_.stacks) || in.append_numbers(2, out_.values)) continue;
    Index highest_text = 0;
    while (in.take(3, WireType::kBytes)) {
      Label& label = out_.labels.emplace_back();
      read_usual_label(in, label);
      highest_text = std::max({highest_text, label.key, label.text, label.unit});
    }
    if (!in.finished()) {
      out_.stacks.resize(sample.stack.begin);
      out_.values.resize(sample.values.begin);
      out_.labels.resize(sample.labels.begin);
      out_.samples.pop_back();
      return false;
    }
    note_text(highest_text, start);
    end_sample(sample, start);
    return true;
  }

  bool read_usual_location(QuickReader in, const char* start) {
    Location& location = out_.locations.emplace_back();
    const uint64_t id = pprof::read_usual_location(in, location, out_.lines);
    if (!in.finished()) {
      out_.lines.resize(location.lines.begin);
      out_.locations.pop_back();
      return false;
    }
    location_ids_.add(id, start);
    return true;
  }

  bool read_usual_function(QuickReader in, const char* start) {
    const uint64_t id = in.number(1);
    const Function function{in.number(2), in.number(3), in.number(4), static_cast<int64_t>(in.number(5))};
    if (!in.finished()) return false;
    note_text(std::max({function.name, function.system_name, function.file}), start);
    out_.functions.push_back(function);
    function_ids_.add(id, start);
    return true;
  }

  // Reads the field at byte `at`, however it is encoded. Returns where the next starts, or after damage, the end.
  size_t read_one_field(size_t at) {
    ProtoReader field(bytes_.substr(at), damage_);
    if (field.next()) read_top_field(field);
    return field.next() ? field.field_start() - bytes_.data() : bytes_.size();
  }

  // Items are filled in where they will stay: copying one that was just written stalls the processor.
  Sample& begin_sample() {
    Sample& sample = out_.samples.emplace_back();
    sample.stack.begin = out_.stacks.size();
    sample.values.begin = out_.values.size();
    sample.labels.begin = out_.labels.size();
    return sample;
  }

  void end_sample(Sample& sample, const char* start) {
    sample.stack.size = out_.stacks.size() - sample.stack.begin;
    sample.values.size = out_.values.size() - sample.values.begin;
    sample.labels.size = out_.labels.size() - sample.labels.begin;
    sample_starts_.push_back(start);
  }

  // clang-format off
  void read_top_field(ProtoReader& field) {
    if (auto* records = unread(field.field())) return records->push_back(field.bytes());
    switch (field.field()) {
      case 1: out_.sample_types.push_back(read_value_type(field.message())); break;
      case 2: read_sample(field); break;
      case 3: read_mapping(field); break;
      case 4: read_location(field); break;
      case 5: read_function(field); break;
      case 6: out_.strings.push_back(field.bytes()); break;
      case 7: out_.drop_frames = text(field); break;
      case 8: out_.keep_frames = text(field); break;
      case 9: read_time(field); break;
      case 10: out_.duration_nanos = field.signed_number(); break;
      case 11: out_.period_type = read_value_type(field.message()); break;
      case 12: out_.period = field.signed_number(); break;
      case 13: read_comments(field); break;
      case 14: out_.default_sample_type = text(field); break;
      case 15: out_.doc_url = text(field); break;
      default: break;
    }
  }

  ValueType read_value_type(ProtoReader field) {
    ValueType type;
    while (field.next()) {
      if (field.field() == 1) type.type = text(field);
      if (field.field() == 2) type.unit = text(field);
    }
    return type;
  }

  void read_sample(ProtoReader& outer) {
    Sample& sample = begin_sample();
    for (ProtoReader field = outer.message(); field.next();) {
      switch (field.field()) {
        case 1: field.append_numbers(out_.stacks); break;
        case 2: field.append_numbers(out_.values); break;
        case 3: out_.labels.push_back(read_label(field.message())); break;
        default: break;
      }
    }
    end_sample(sample, outer.field_start());
  }

  Label read_label(ProtoReader field) {
    Label label;
    while (field.next()) {
      switch (field.field()) {
        case 1: label.key = text(field); break;
        case 2: label.text = text(field); break;
        case 3: label.number = field.signed_number(); break;
        case 4: label.unit = text(field); break;
        default: break;
      }
    }
    return label;
  }

  void read_mapping(ProtoReader& outer) {
    Mapping& mapping = out_.mappings.emplace_back();
    uint64_t id = 0;
    for (ProtoReader field = outer.message(); field.next();) {
      switch (field.field()) {
        case 1: id = field.number(); break;
        case 2: mapping.start = field.number(); break;
        case 3: mapping.limit = field.number(); break;
        case 4: mapping.offset = field.number(); break;
        case 5: mapping.file = text(field); break;
        case 6: mapping.build_id = text(field); break;
        case 7: mapping.has_functions = field.number() != 0; break;
        case 8: mapping.has_filenames = field.number() != 0; break;
        case 9: mapping.has_line_numbers = field.number() != 0; break;
        case 10: mapping.has_inline_frames = field.number() != 0; break;
        default: break;
      }
    }
    mapping_ids_.add(id, outer.field_start());
  }

  // Until resolve_locations(), `mapping` and `function` hold the file's ids.
  void read_location(ProtoReader& outer) {
    Location location{.mapping = 0, .lines = {out_.lines.size()}};
    uint64_t id = 0;
    for (ProtoReader field = outer.message(); field.next();) {
      switch (field.field()) {
        case 1: id = field.number(); break;
        case 2: location.mapping = field.number(); break;
        case 3: location.address = field.number(); break;
        case 4: out_.lines.push_back(read_line(field.message())); break;
        case 5: location.folded = field.number() != 0; break;
        default: break;
      }
    }
    location.lines.size = out_.lines.size() - location.lines.begin;
    out_.locations.push_back(location);
    location_ids_.add(id, outer.field_start());
  }

  static Line read_line(ProtoReader field) {
    Line line{.function = 0};
    while (field.next()) {
      switch (field.field()) {
        case 1: line.function = field.number(); break;
        case 2: line.line = field.signed_number(); break;
        case 3: line.column = field.signed_number(); break;
        default: break;
      }
    }
    return line;
  }

  void read_function(ProtoReader& outer) {
    Function& function = out_.functions.emplace_back();
    uint64_t id = 0;
    for (ProtoReader field = outer.message(); field.next();) {
      switch (field.field()) {
        case 1: id = field.number(); break;
        case 2: function.name = text(field); break;
        case 3: function.system_name = text(field); break;
        case 4: function.file = text(field); break;
        case 5: function.start_line = field.signed_number(); break;
        default: break;
      }
    }
    function_ids_.add(id, outer.field_start());
  }
  // clang-format on

  // Two files appended to each other decode as one message; the second time stamp gives them away.
  void read_time(ProtoReader& field) {
    if (out_.time_nanos != 0) damage_.note(field.field_start(), "a second profile is appended to the first");
    out_.time_nanos = field.signed_number();
  }

  void read_comments(ProtoReader& field) {
    const size_t known = out_.comments.size();
    field.append_numbers(out_.comments);
    for (size_t i = known; i < out_.comments.size(); ++i) note_text(out_.comments[i], field.field_start());
  }

  Index text(ProtoReader& field) { return note_text(field.number(), field.field_start()); }

  // The string table may come last, so only the highest index is kept, and checked at the end.
  Index note_text(Index index, const char* start) {
    if (index > highest_text_) {
      highest_text_ = index;
      highest_text_start_ = start;
    }
    return index;
  }

  Status check_tables() const {
    const char* end = bytes_.data() + bytes_.size();
    if (out_.strings.empty()) return broken(end, "the profile ends without a string table");
    if (!out_.strings[0].empty()) return broken(out_.strings[0].data(), "the first string is not empty");
    if (highest_text_ >= out_.strings.size()) {
      return broken(highest_text_start_,
                    fmt::format("string {} is used, but there are only {}", highest_text_, out_.strings.size()));
    }
    if (out_.sample_types.empty()) return broken(end, "the profile ends without a sample type");
    return {};
  }

  Status index(IdTable& table, std::string_view kind) const {
    const Index bad = table.build();
    if (bad == kNone) return {};
    if (table.id(bad) == 0) return broken(table.start(bad), fmt::format("a {} has no id", kind));
    return broken(table.start(bad), fmt::format("{} id {} is repeated", kind, table.id(bad)));
  }

  Status resolve_locations() {
    for (Index i = 0; i < out_.locations.size(); ++i) {
      Location& location = out_.locations[i];
      const uint64_t mapping_id = location.mapping;
      location.mapping = mapping_ids_.find(mapping_id);
      if (mapping_id != 0 && location.mapping == kNone) return missing(location_ids_.start(i), "mapping", mapping_id);
      for (Line& line : std::span(out_.lines).subspan(location.lines.begin, location.lines.size)) {
        const uint64_t function_id = line.function;
        line.function = function_ids_.find(function_id);
        if (line.function == kNone) return missing(location_ids_.start(i), "function", function_id);
      }
    }
    return {};
  }

  Status resolve_samples() {
    for (Index i = 0; i < out_.samples.size(); ++i) {
      const Sample& sample = out_.samples[i];
      if (sample.values.size != out_.sample_types.size()) {
        return broken(sample_starts_[i], fmt::format("a sample has {} values for {} sample types", sample.values.size,
                                                     out_.sample_types.size()));
      }
      for (Index& location : std::span(out_.stacks).subspan(sample.stack.begin, sample.stack.size)) {
        const uint64_t id = location;
        location = location_ids_.find(id);
        if (location == kNone) return missing(sample_starts_[i], "location", id);
      }
    }
    return {};
  }

  Failure missing(const char* position, std::string_view kind, uint64_t id) const {
    return broken(position, fmt::format("{} {} is used, but not defined", kind, id));
  }

  Failure broken(const char* position, std::string_view cause) const {
    return fail(Fault::kBadInput, fmt::format("at byte {}: {}", position - bytes_.data(), cause));
  }

  std::string_view bytes_;
  ProtoDamage damage_;
  Message out_;
  std::optional<Outline> outline_;
  IdTable mapping_ids_;
  IdTable location_ids_;
  IdTable function_ids_;
  std::vector<const char*> sample_starts_;  // In the input, for error messages.
  Index highest_text_ = 0;
  const char* highest_text_start_ = nullptr;
};

}  // namespace

Result<Message> parse(std::string_view bytes) { return Parser(bytes).parse(); }

Result<Outline> parse_outline(std::string_view bytes) { return Parser(bytes).parse_outline(); }

Times peek_times(std::string_view bytes) {
  Times times;
  ProtoDamage damage(bytes);
  for (ProtoReader field(bytes, damage); field.next();) {
    if (field.field() == 9) times.time_nanos = field.signed_number();
    if (field.field() == 10) times.duration_nanos = field.signed_number();
  }
  return times;
}

}  // namespace ingle::pprof
