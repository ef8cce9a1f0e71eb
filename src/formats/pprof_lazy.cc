// Samples and locations are digested as they lie in the file, and only the few that the store asks for are read again.
// That takes the usual encodings only, and explains nothing. Any other file goes to the general reader, which either
// refuses it or has it written anew in the usual way.
#include "formats/pprof_lazy.h"

#include "formats/pprof/convert.h"
#include "formats/pprof/digest_parts.h"
#include "formats/pprof/outline.h"
#include "formats/pprof/stack_ids.h"
#include "formats/spelling.h"

namespace ingle::pprof {
namespace {

// Adds the location's lines to `lines`. Returns its id, or 0 if it is odd or damaged.
uint64_t read_location(const Outline& outline, Index index, Location& location, std::vector<Line>& lines) {
  QuickReader in(outline.locations[index]);
  const uint64_t id = read_usual_location(in, location, lines);
  const uint64_t mapping_id = location.mapping;
  location.mapping = outline.mapping_ids.find(mapping_id);
  if (!in.finished() || (mapping_id != 0 && location.mapping == kNone)) return 0;
  for (Line& line : std::span(lines).subspan(location.lines.begin)) {
    line.function = outline.function_ids.find(line.function);
    if (line.function == kNone) return 0;
  }
  return id;
}

LazyStacks::Spelling spell_locations(const Message& message) {
  ProfileBuilder builder;
  Converter converter(message, builder);
  LazyStacks::Spelling spelling;
  for (Index i = 0; i < message.locations.size(); ++i)
    spelling.ends.push_back(converter.append_frames(i, spelling.frames).end);
  return demangled(std::move(spelling), std::move(builder));
}

// A place is a location.
struct PprofStacks : LazyStacks {
  std::span<const Digest128> stack_digests() const override { return sample_digests; }
  std::span<const Digest128> place_digests() const override { return location_digests; }

  std::span<const Place> places_of(size_t sample) const override {
    asked_places.clear();
    stacks[sample].visit_from_root([&](uint64_t id) {
      asked_places.push_back(location_ids.find(id));
      return true;
    });
    std::reverse(asked_places.begin(), asked_places.end());
    return asked_places;
  }

  Spelling spell(std::span<const Place> places) const override {
    Message message = outline.message;
    for (const Place place : places) read_location(outline, place, message.locations.emplace_back(), message.lines);
    return spell_locations(message);
  }

  std::shared_ptr<const void> file;  // The outline and the stacks lie in it.
  size_t file_bytes = 0;
  Outline outline;
  IdTable location_ids;
  std::vector<Digest128> location_digests;
  std::vector<StackIds> stacks;
  std::vector<Digest128> sample_digests;
  mutable std::vector<Place> asked_places;
};

// Numbers the label sets of samples by their bytes, so that each is read once.
class LabelReader {
 public:
  // `spare_text` is how many bytes of text the samples may refer to in all.
  LabelReader(const Message& message, SampleBuilder& out, uint64_t spare_text)
      : strings_(message.strings), out_(out), spare_text_(spare_text) {}

  // Nothing if `fields` are not all usual labels, or have too much text.
  std::optional<LabelSetId> read(std::string_view fields) {
    if (fields.empty()) return kNoLabels;
    const Known set = sets_.find_or_add(digest_of(fields.data(), fields.size()), [&] { return add(fields); });
    if (!set.id || set.text_bytes > spare_text_) return {};
    spare_text_ -= set.text_bytes;
    return set.id;
  }

 private:
  struct Known {
    std::optional<LabelSetId> id;
    uint64_t text_bytes = 0;
  };

  [[gnu::noinline]] Known add(std::string_view fields) {
    LabelSet set;
    uint64_t text_bytes = 0;
    QuickReader in(fields);
    for (Label label; in.take(3, WireType::kBytes);) {
      read_usual_label(in, label);
      if (std::max({label.key, label.text, label.unit}) >= strings_.size()) return {};
      text_bytes += strings_[label.key].size() + strings_[label.text].size() + strings_[label.unit].size();
      if (text_bytes > spare_text_) return {};
      set.push_back({text(label.key), text(label.text), label.number, text(label.unit)});
    }
    if (!in.finished()) return {};
    return {out_.intern(std::move(set)), text_bytes};
  }

  std::string text(Index index) const { return std::string(strings_[index]); }

  std::span<const std::string_view> strings_;
  SampleBuilder& out_;
  uint64_t spare_text_;
  DigestTable<Known> sets_;
};

// Fills in the stacks of an outline, and makes their profile.
class BulkReader {
 public:
  explicit BulkReader(PprofStacks& out) : out_(out), outline_(out.outline), message_(out.outline.message) {}

  // Nothing if the file is odd or damaged, or may be over a limit.
  std::optional<Profile> read(size_t file_bytes, const Limits& limits) && {
    const size_t columns = message_.sample_types.size();
    const uint64_t header_text = count_copied_text(message_);
    if (columns > limits.max_sample_types || header_text > limits.max_profile_bytes) return {};
    if (outline_.samples.size() > file_bytes / columns) return {};  // Each value takes a byte at least.
    ProfileBuilder builder;
    add_header(message_, builder.samples());
    // The store notes the main binary's build, although no frame with a symbol keeps it.
    if (!message_.mappings.empty())
      builder.tree().intern(
          ingle::Mapping{.build_id = builder.tree().intern(message_.strings[message_.mappings[0].build_id])});
    values_.resize(columns);
    LabelReader labels(message_, builder.samples(), limits.max_profile_bytes - header_text);
    if (!read_locations() || !read_samples(labels) || places_ > limits.max_profile_frames / most_lines_) return {};

    Profile profile = std::move(builder).finish();
    profile.samples = std::move(samples_);
    for (size_t column = 0; column < columns; ++column) profile.columns[column].values = std::move(values_[column]);
    return profile;
  }

 private:
  [[gnu::flatten]] bool read_locations() {
    const TableDigests tables(message_);
    const bool all_named = std::all_of(message_.functions.begin(), message_.functions.end(),
                                       [&](const Function& function) { return is_named(message_, function); });
    out_.location_ids.reserve(outline_.locations.size());
    out_.location_digests.reserve(outline_.locations.size());
    std::vector<Line> lines;
    for (Index i = 0; i < outline_.locations.size(); ++i) {
      Location location;
      lines.clear();
      const uint64_t id = read_location(outline_, i, location, lines);
      if (id == 0) return false;
      out_.location_ids.add(id, outline_.locations[i].data());
      const bool has_symbols =
          !lines.empty() && (all_named || std::all_of(lines.begin(), lines.end(), [&](const Line& line) {
                               return is_named(message_, message_.functions[line.function]);
                             }));
      Digest128 digest = kEmptyList;
      for (const Line& line : lines) digest = with_line(digest, line, tables);
      out_.location_digests.push_back(has_symbols ? digest : with_address(digest, message_, location, tables));
      most_lines_ = std::max(most_lines_, lines.size());
    }
    return out_.location_ids.build() == kNone;
  }

  [[gnu::flatten]] bool read_samples(LabelReader& labels) {
    const size_t count = outline_.samples.size();
    samples_.resize(count);
    for (std::vector<int64_t>& column : values_) column.resize(count);
    out_.stacks.reserve(count);
    out_.sample_digests.resize(count);
    for (size_t row = 0; row < count; ++row) {
      QuickReader in(outline_.samples[row]);
      size_t columns = read_values(in, row, 0);  // Go writes them before the stack.
      const StackIds& stack = out_.stacks.emplace_back(in);
      columns = read_values(in, row, columns);
      if (!in.whole() || columns != values_.size() || !digest_stack(stack, row)) return false;
      const std::optional<LabelSetId> set = labels.read(in.rest());
      if (!set) return false;
      samples_[row].labels = *set;
    }
    return true;
  }

  // Returns the next column.
  size_t read_values(QuickReader& in, size_t row, size_t column) {
    while (column < values_.size() && in.take(2, WireType::kVarint))
      values_[column++][row] = static_cast<int64_t>(in.varint());
    if (!in.take(2, WireType::kBytes)) return column;
    QuickReader packed(in.bytes());
    while (column < values_.size() && packed.whole() && !packed.finished())
      values_[column++][row] = static_cast<int64_t>(packed.varint());
    if (!packed.finished()) in.give_up();
    return column;
  }

  bool digest_stack(const StackIds& stack, size_t row) {
    Digest128 digest = kEmptyList;
    uint64_t places = 0;
    const bool whole = stack.visit_from_root([&](uint64_t id) {
      const Index location = out_.location_ids.find(id);
      if (location == kNone) return false;
      digest = chained(digest, out_.location_digests[location]);
      ++places;
      return true;
    });
    out_.sample_digests[row] = digest;
    places_ += places;
    return whole;
  }

  PprofStacks& out_;
  const Outline& outline_;
  const Message& message_;
  std::vector<ingle::Sample> samples_;
  std::vector<std::vector<int64_t>> values_;  // By column.
  uint64_t places_ = 0;                       // Of all stacks.
  size_t most_lines_ = 1;                     // Of one location.
};

// Bytes that are followed by a QuickReader's slack.
struct PaddedFile {
  std::string_view bytes;
  std::shared_ptr<const void> owner;
};

PaddedFile padded_copy(std::string_view bytes) {
  const auto copy = std::make_shared<std::string>();
  copy->reserve(bytes.size() + QuickReader::kSlack);
  copy->append(bytes).append(QuickReader::kSlack, '\0');
  return {{copy->data(), bytes.size()}, copy};
}

std::optional<LazyProfile> read_if_usual(const PaddedFile& file, const Limits& limits) {
  Result<Outline> outline = parse_outline(file.bytes);
  if (!outline) return {};
  const auto stacks = std::make_shared<PprofStacks>();
  stacks->file = file.owner;
  stacks->file_bytes = file.bytes.size();
  stacks->outline = std::move(*outline);
  std::optional<Profile> profile = BulkReader(*stacks).read(file.bytes.size(), limits);
  if (!profile) return {};
  return LazyProfile{std::move(*profile), stacks};
}

Result<LazyProfile> read_lazily(const PaddedFile& file, Limits limits) {
  if (std::optional<LazyProfile> read = read_if_usual(file, limits)) return std::move(*read);
  INGLE_ASSIGN(const Message message, parse_within(file.bytes, limits));
  limits.max_profile_frames = UINT64_MAX;  // It has been checked, and the quick count errs high.
  if (std::optional<LazyProfile> read = read_if_usual(padded_copy(serialize(message)), limits)) return std::move(*read);
  return fail(Fault::kInternal, "a sound profile could not be read again");
}

}  // namespace
}  // namespace ingle::pprof

namespace ingle {

Result<LazyProfile> read_pprof_lazily(std::string_view bytes, const Limits& limits) {
  return pprof::read_lazily(pprof::padded_copy(bytes), limits);
}

Result<LazyProfile> read_pprof_lazily(std::shared_ptr<Input> input, const Limits& limits) {
  INGLE_ASSIGN(const std::string_view bytes, input->padded_whole());
  return pprof::read_lazily({bytes, std::move(input)}, limits);
}

PprofSource pprof_source(const LazyStacks* stacks) {
  const auto* own = dynamic_cast<const pprof::PprofStacks*>(stacks);
  return own == nullptr ? PprofSource() : PprofSource{own->file_bytes, own->outline.message.strings};
}

}  // namespace ingle
