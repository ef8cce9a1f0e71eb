#include "formats/otlp/dictionary.h"

#include <fmt/core.h>

#include "formats/otlp/attributes.h"
#include "formats/otlp/fields.h"
#include "formats/pprof/convert.h"
#include "formats/pprof/digest_parts.h"

namespace ingle::otlp {
namespace {

using pprof::kNone;
using Records = std::vector<std::string_view>;

constexpr size_t kLongestBuildId = 256;

// Indexes are left as they were sent. Calls `on_attribute(index)` for each.
template <class OnAttribute>
bool read_location(std::string_view record, pprof::Location& out, std::vector<pprof::Line>& lines,
                   OnAttribute on_attribute) {
  Fields in(record);
  out = {.mapping = 0, .lines = {lines.size()}};
  while (in.more()) {
    if (!in.take(3, WireType::kBytes)) {
      in.take_number(1, out.mapping) || in.take_number(2, out.address) || in.take_numbers(4, on_attribute) ||
          in.skip(3);
      continue;
    }
    pprof::Line& line = lines.emplace_back();
    line.function = 0;
    Fields part(in.bytes());
    while (part.more()) {
      part.take_number(1, line.function) || part.take_number(2, line.line) || part.take_number(3, line.column) ||
          part.skip(3);
    }
    if (!part.finished()) return false;
    ++out.lines.size;
  }
  if (out.mapping == 0) out.mapping = kNone;
  return in.finished();
}

class DictionaryReader {
 public:
  explicit DictionaryReader(Dictionary& out) : out_(out), tables_(out.tables) {}

  Status read(std::string_view bytes) && {
    INGLE_TRY(split(bytes));
    INGLE_TRY(read_attributes());
    INGLE_TRY(read_links());
    INGLE_TRY(read_functions());
    for (const std::string_view record : mappings_) INGLE_TRY(read_mapping(record));
    INGLE_TRY(digest_locations());
    return digest_stacks();
  }

 private:
  [[gnu::flatten]] Status split(std::string_view bytes) {
    Records* const tables[] = {&mappings_,       &out_.locations, &functions_, &links_,
                               &tables_.strings, &attributes_,    &stacks_};
    const size_t guess = std::min<size_t>(bytes.size() / 48, 1 << 16);
    for (Records* table : {&out_.locations, &functions_, &tables_.strings, &stacks_}) table->reserve(guess);
    for (Fields in(bytes); !in.finished();) {
      const std::string_view rest = in.rest();
      const auto field = static_cast<uint8_t>(static_cast<uint8_t>(rest[0]) >> 3);
      if (field >= 1 && field <= std::size(tables) && in.take(field, WireType::kBytes)) {
        const std::string_view record = in.bytes();
        tables[field - 1]->emplace_back(record.data(), record.size());
      } else {
        in.skip(std::size(tables));
      }
      if (!in.whole()) return out_.damaged(rest, "the dictionary");
    }
    // Senders leave out the tables that they do not use.
    for (Records* table : tables) {
      if (table->empty()) table->push_back(bytes.substr(0, 0));
    }
    out_.string_count = tables_.strings.size();
    if (!tables_.strings[0].empty()) return fail(Fault::kBadInput, "the first string of the dictionary is not empty");
    return {};
  }

  Status read_attributes() {
    out_.attributes.reserve(attributes_.size());
    for (const std::string_view record : attributes_) {
      Attribute& attribute = out_.attributes.emplace_back();
      uint64_t key = 0;
      uint64_t unit = 0;
      Fields in(record);
      while (in.more())
        in.take_number(1, key) || in.take_bytes(2, attribute.value) || in.take_number(3, unit) || in.skip(3);
      if (!in.finished()) return out_.damaged(record, "an attribute");
      if (std::max(key, unit) >= out_.string_count)
        return out_of_range("an attribute", "string", std::max(key, unit), out_.string_count);
      attribute.key = tables_.strings[key];
      attribute.unit = tables_.strings[unit];
    }
    return {};
  }

  Status read_links() {
    for (const std::string_view record : links_) {
      Link& link = out_.links.emplace_back();
      Fields in(record);
      while (in.more()) in.take_bytes(1, link.trace_id) || in.take_bytes(2, link.span_id) || in.skip(2);
      if (!in.finished()) return out_.damaged(record, "a link");
    }
    return {};
  }

  [[gnu::flatten]] Status read_functions() {
    tables_.functions.reserve(functions_.size());
    for (const std::string_view record : functions_) {
      pprof::Function& function = tables_.functions.emplace_back();
      Fields in(record);
      while (in.more()) {
        in.take_number(1, function.name) || in.take_number(2, function.system_name) ||
            in.take_number(3, function.file) || in.take_number(4, function.start_line) || in.skip(4);
      }
      if (!in.finished()) return out_.damaged(record, "a function");
      const uint64_t highest = std::max({function.name, function.system_name, function.file});
      if (highest >= out_.string_count) return out_of_range("a function", "string", highest, out_.string_count);
    }
    return {};
  }

  Status read_mapping(std::string_view record) {
    pprof::Mapping& mapping = tables_.mappings.emplace_back();
    std::vector<uint64_t> attributes;
    Fields in(record);
    while (in.more()) {
      in.take_number(1, mapping.start) || in.take_number(2, mapping.limit) || in.take_number(3, mapping.offset) ||
          in.take_number(4, mapping.file) || in.append_numbers(5, attributes) || in.skip(5);
    }
    if (!in.finished()) return out_.damaged(record, "a mapping");
    if (mapping.file >= out_.string_count) return out_of_range("a mapping", "string", mapping.file, out_.string_count);
    for (const uint64_t index : attributes) {
      if (index >= out_.attributes.size()) return out_of_range("a mapping", "attribute", index, out_.attributes.size());
      out_.attributes[index].describes_code = true;
      describe(mapping, out_.attributes[index]);
    }
    return {};
  }

  void describe(pprof::Mapping& mapping, const Attribute& attribute) {
    if (attribute.key == "process.executable.build_id.gnu") {
      const std::string_view id = string_in(attribute.value, out_);
      if (id.empty() || id.size() > kLongestBuildId) return;
      mapping.build_id = tables_.strings.size();
      tables_.strings.push_back(id);
    }
    if (attribute.key == "pprof.mapping.has_functions") mapping.has_functions = is_true(attribute.value);
    if (attribute.key == "pprof.mapping.has_filenames") mapping.has_filenames = is_true(attribute.value);
    if (attribute.key == "pprof.mapping.has_line_numbers") mapping.has_line_numbers = is_true(attribute.value);
    if (attribute.key == "pprof.mapping.has_inline_frames") mapping.has_inline_frames = is_true(attribute.value);
  }

  [[gnu::flatten]] Status digest_locations() {
    const pprof::TableDigests digests(tables_);
    const auto note_attribute = [&](uint64_t index) {
      if (index < out_.attributes.size()) out_.attributes[index].describes_code = true;
    };
    out_.location_digests.reserve(out_.locations.size());
    location_frames_.reserve(out_.locations.size());
    std::vector<pprof::Line> lines;
    for (const std::string_view record : out_.locations) {
      pprof::Location location;
      lines.clear();
      if (!read_location(record, location, lines, note_attribute)) return out_.damaged(record, "a location");
      if (location.mapping != kNone && location.mapping >= tables_.mappings.size())
        return out_of_range("a location", "mapping", location.mapping, tables_.mappings.size());
      bool has_symbols = !lines.empty();
      Digest128 digest = kEmptyList;
      for (const pprof::Line& line : lines) {
        if (line.function >= tables_.functions.size())
          return out_of_range("a location", "function", line.function, tables_.functions.size());
        has_symbols = has_symbols && pprof::is_named(tables_, tables_.functions[line.function]);
        digest = pprof::with_line(digest, line, digests);
      }
      out_.location_digests.push_back(has_symbols ? digest : pprof::with_address(digest, tables_, location, digests));
      location_frames_.push_back(static_cast<uint32_t>(std::max<size_t>(1, lines.size())));
    }
    return {};
  }

  [[gnu::flatten]] Status digest_stacks() {
    const std::span<const Digest128> locations = out_.location_digests;
    const std::span<const uint32_t> location_frames = location_frames_;
    out_.stacks.reserve(stacks_.size());
    for (const std::string_view record : stacks_) {
      Fields in(record);
      pprof::StackIds ids(in);
      if (!in.finished()) {
        in = in_one_piece(record);
        if (in.whole()) ids = pprof::StackIds(in);
      }
      Digest128 digest = kEmptyList;
      uint64_t frames = 0;
      uint64_t missing = 0;
      const bool whole = in.finished() && ids.visit_from_root([&](uint64_t index) {
        if (index >= locations.size()) [[unlikely]] {
          missing = index;
          return false;
        }
        digest = chained(digest, locations[index]);
        frames += location_frames[index];
        return true;
      });
      if (missing != 0) return out_of_range("a stack", "location", missing, locations.size());
      if (!whole) return out_.damaged(record, "a stack");
      out_.stacks.push_back({ids, digest, frames});
    }
    return {};
  }

  // A stack of several fields, written anew as one. The result is not whole if the stack is damaged.
  [[gnu::noinline]] Fields in_one_piece(std::string_view record) {
    std::vector<uint64_t> locations;
    Fields in(record);
    while (in.more()) in.append_numbers(1, locations) || in.skip(1);
    if (!in.finished()) return in;
    ProtoWriter writer;
    writer.packed(1, locations);
    std::string& bytes = out_.rewritten.emplace_back(writer.take());
    const size_t size = bytes.size();
    bytes.append(Fields::kSlack, '\0');
    return Fields({bytes.data(), size});
  }

  Dictionary& out_;
  pprof::Message& tables_;
  Records mappings_;
  Records functions_;
  Records links_;
  Records attributes_;
  Records stacks_;
  std::vector<uint32_t> location_frames_;
};

}  // namespace

pprof::Location Dictionary::location(size_t index, std::vector<pprof::Line>& lines) const {
  pprof::Location out;
  read_location(locations[index], out, lines, [](uint64_t /*attribute*/) {});
  return out;
}

Result<std::string_view> Dictionary::string(uint64_t index) const {
  if (index >= string_count) return out_of_range("it", "string", index, string_count);
  return tables.strings[index];
}

Failure Dictionary::damaged(std::string_view part, std::string_view what) const {
  return fail(Fault::kBadInput,
              fmt::format("at byte {}: {} is cut off or damaged", part.data() - message->data(), what));
}

Status read_dictionary(std::string_view bytes, Dictionary& out) { return DictionaryReader(out).read(bytes); }

Failure out_of_range(std::string_view user, std::string_view kind, uint64_t index, size_t count) {
  return fail(Fault::kBadInput, fmt::format("{} refers to {} {}, but the last in the dictionary is {}", user, kind,
                                            static_cast<int64_t>(index), count - 1));
}

}  // namespace ingle::otlp
