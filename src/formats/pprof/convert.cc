#include "formats/pprof/convert.h"

#include <algorithm>

#include "base/hash.h"
#include "formats/pprof/frames.h"
#include "formats/sample_type_limit.h"

namespace ingle::pprof {
namespace {

// A small file can name one long location many times over.
bool has_more_frames(const Message& message, uint64_t limit) {
  const auto frames_of = [](const Location& location) { return std::max<size_t>(1, location.lines.size); };
  size_t longest = 1;
  for (const Location& location : message.locations) longest = std::max(longest, frames_of(location));
  if (message.stacks.size() <= limit / longest) return false;
  uint64_t frames = 0;
  for (const Index location : message.stacks) frames += frames_of(message.locations[location]);
  return frames > limit;
}

}  // namespace

uint64_t count_copied_text(const Message& message) {
  const auto size = [&](Index index) { return message.strings[index].size(); };
  uint64_t bytes = 0;
  for (const Label& label : message.labels) bytes += size(label.key) + size(label.text) + size(label.unit);
  for (const ValueType& type : message.sample_types) bytes += size(type.type) + size(type.unit);
  for (const Index comment : message.comments) bytes += size(comment);
  return bytes;
}

Result<Message> parse_within(std::string_view bytes, const Limits& limits) {
  INGLE_ASSIGN(Message message, parse(bytes));
  if (message.sample_types.size() > limits.max_sample_types) return too_many_sample_types(limits);
  if (has_more_frames(message, limits.max_profile_frames)) {
    return too_many_frames(limits);
  }
  if (count_copied_text(message) > limits.max_profile_bytes) {
    return over_limit("the text of the labels and comments", limits.max_profile_bytes, "max_profile_bytes");
  }
  return message;
}

Profile to_profile(const Message& message) {
  ProfileBuilder out;
  add_header(message, out.samples());
  Converter converter(message, out);
  std::vector<FrameId> frames;
  std::vector<FrameRun> runs;
  runs.reserve(message.locations.size());
  for (Index i = 0; i < message.locations.size(); ++i) runs.push_back(converter.append_frames(i, frames));

  // A short loop for each step lets the processor wait for the memory of several samples at once.
  std::vector<ingle::Sample> samples;
  samples.reserve(message.samples.size());
  for (const Sample& sample : message.samples) {
    samples.push_back({converter.add_stack(message.stack_of(sample), frames, [&](Index i) { return runs[i]; }),
                       converter.add_labels(message.labels_of(sample))});
  }
  for (size_t i = 0; i < samples.size(); ++i) {
    const size_t row = out.samples().row(samples[i]);
    const auto values = message.values_of(message.samples[i]);
    for (size_t column = 0; column < values.size(); ++column) out.samples().add(row, column, values[column]);
  }
  return std::move(out).finish();
}

void add_header(const Message& message, SampleBuilder& out) {
  const auto text = [&](Index index) { return std::string(message.strings[index]); };
  for (const ValueType& type : message.sample_types) {
    out.add_column({text(type.type), text(type.unit), usual_kind(message.strings[type.type])});
  }
  out.metadata() = {.time = message.time_nanos,
                    .duration = message.duration_nanos,
                    .period = {text(message.period_type.type), text(message.period_type.unit), message.period},
                    .default_type = text(message.default_sample_type),
                    .drop_frames = text(message.drop_frames),
                    .keep_frames = text(message.keep_frames),
                    .doc_url = text(message.doc_url)};
  for (const Index comment : message.comments) out.metadata().comments.push_back(text(comment));
}

uint64_t offset_of(const Message& message, const Location& location) {
  if (location.mapping == kNone || location.address == 0) return location.address;
  const Mapping& mapping = message.mappings[location.mapping];
  return location.address - mapping.start + mapping.offset;
}

ingle::Mapping to_mapping(const Mapping& in, StringId file, StringId build_id) {
  using Flags = ingle::Mapping::SymbolFlags;
  const int symbols = (in.has_functions ? Flags::kFunctions : 0) | (in.has_filenames ? Flags::kFiles : 0) |
                      (in.has_line_numbers ? Flags::kLines : 0) | (in.has_inline_frames ? Flags::kInlinedFrames : 0);
  return {file, build_id, in.offset, in.limit - in.start, in.start, static_cast<uint8_t>(symbols)};
}

Converter::Converter(const Message& message, ProfileBuilder& out)
    : in_(message), out_(out), strings_(message.strings.size()) {
  for (const Mapping& in : in_.mappings) {
    const StringId file = intern(in.file);
    mappings_.push_back(out_.tree().intern(to_mapping(in, file, intern(in.build_id))));
  }
}

FrameRun Converter::append_frames(Index location, std::vector<FrameId>& frames) {
  const Location& in = in_.locations[location];
  const auto begin = static_cast<uint32_t>(frames.size());
  Frame frame{.offset = offset_of(in_, in), .folded = in.folded};
  if (in.mapping != kNone) frame.mapping = mappings_[in.mapping];
  const auto string_at = [this](Index text) { return intern(text); };
  append_line_frames(frame, in_.lines_of(in), in_, string_at, out_.tree(), frames);
  return {begin, static_cast<uint32_t>(frames.size())};
}

// Labels are looked up by their indexes first, which saves copying strings for all but the first of each set.
LabelSetId Converter::add_labels(std::span<const Label> labels) {
  if (labels.empty()) return kNoLabels;
  uint64_t hash = 0;
  for (const Label& l : labels) hash = hash_words(hash, l.key, l.text, l.number, l.unit);
  const uint32_t id = label_index_.find_or_add(hash, [&](uint32_t known) {
    const auto other = label_sets_[known].first;
    return std::equal(labels.begin(), labels.end(), other.begin(), other.end());
  });
  if (id == label_sets_.size()) {
    const auto text = [&](Index index) { return std::string(in_.strings[index]); };
    LabelSet set;
    for (const Label& l : labels) set.push_back({text(l.key), text(l.text), l.number, text(l.unit)});
    label_sets_.emplace_back(labels, out_.samples().intern(std::move(set)));
  }
  return label_sets_[id].second;
}

StringId Converter::intern(Index text) {
  StringId& known = strings_[text];
  if (known == kEmptyString && text != 0) known = out_.tree().intern(in_.strings[text]);
  return known;
}

// Neighbouring samples tend to share their callers, so a walk starts where its stack leaves the last one. Returns how
// many locations the two share.
size_t Converter::keep_shared_callers(std::span<const Index> stack) {
  const auto own = std::mismatch(stack.rbegin(), stack.rend(), last_stack_.rbegin(), last_stack_.rend()).first;
  if (last_path_.size() <= stack.size()) last_path_.resize(stack.size() + 1);
  last_stack_ = stack;
  return own - stack.rbegin();
}

}  // namespace ingle::pprof
