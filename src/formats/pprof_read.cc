#include <fmt/core.h>

#include <algorithm>

#include "base/hash.h"
#include "base/id_index.h"
#include "formats/pprof.h"
#include "formats/pprof_message.h"
#include "profile/profile_builder.h"

namespace ingle {
namespace {

class Converter {
 public:
  explicit Converter(const pprof::Message& message) : in_(message), strings_(message.strings.size()) {}

  Profile convert() && {
    for (const pprof::ValueType& type : in_.sample_types) {
      out_.samples().add_column({text(type.type), text(type.unit), usual_kind(in_.strings[type.type])});
    }
    for (const pprof::Mapping& mapping : in_.mappings) add_mapping(mapping);
    for (const pprof::Location& location : in_.locations) add_location(location);
    for (const pprof::Sample& sample : in_.samples) add_sample(sample);
    add_metadata();
    return std::move(out_).finish();
  }

 private:
  std::string text(pprof::Index index) const { return std::string(in_.strings[index]); }

  StringId intern(pprof::Index index) {
    StringId& known = strings_[index];
    if (known == kEmptyString && index != 0) known = out_.tree().intern(in_.strings[index]);
    return known;
  }

  void add_mapping(const pprof::Mapping& in) {
    const int symbols = (in.has_functions ? Mapping::kFunctions : 0) | (in.has_filenames ? Mapping::kFiles : 0) |
                        (in.has_line_numbers ? Mapping::kLines : 0) |
                        (in.has_inline_frames ? Mapping::kInlinedFrames : 0);
    mappings_.push_back(out_.tree().intern(Mapping{intern(in.file), intern(in.build_id), in.offset, in.limit - in.start,
                                                   in.start, static_cast<uint8_t>(symbols)}));
  }

  void add_location(const pprof::Location& location) {
    Frame frame{.offset = location.address, .folded = location.folded};
    if (location.mapping != pprof::kNone) {
      const pprof::Mapping& mapping = in_.mappings[location.mapping];
      frame.mapping = mappings_[location.mapping];
      if (location.address != 0) frame.offset = location.address - mapping.start + mapping.offset;
    }
    const auto lines = in_.lines_of(location);
    if (lines.empty()) frames_.push_back(out_.tree().intern(frame));
    for (auto line = lines.rbegin(); line != lines.rend(); ++line) {
      const pprof::Function& function = in_.functions[line->function];
      frame.name = intern(function.name);
      frame.system_name = intern(function.system_name);
      frame.file = intern(function.file);
      frame.start_line = function.start_line;
      frame.line = line->line;
      frame.column = line->column;
      frame.inlined = line != lines.rbegin();
      frames_.push_back(out_.tree().intern(frame));
    }
    frame_bounds_.push_back(frames_.size());
  }

  void add_sample(const pprof::Sample& sample) {
    const size_t row = out_.samples().row({add_stack(in_.stack_of(sample)), add_labels(in_.labels_of(sample))});
    const auto values = in_.values_of(sample);
    for (size_t column = 0; column < values.size(); ++column) out_.samples().add(row, column, values[column]);
  }

  // Neighbouring samples tend to share their callers, so the walk starts where this stack leaves the last one.
  NodeId add_stack(std::span<const pprof::Index> stack) {
    auto location = std::mismatch(stack.rbegin(), stack.rend(), last_stack_.rbegin(), last_stack_.rend()).first;
    last_path_.resize(1 + (location - stack.rbegin()));
    last_stack_ = stack;
    NodeId node = last_path_.back();
    for (; location != stack.rend(); ++location) {
      for (size_t i = frame_bounds_[*location]; i < frame_bounds_[*location + 1]; ++i) {
        node = out_.tree().child(node, frames_[i]);
      }
      last_path_.push_back(node);
    }
    return node;
  }

  // Labels are looked up by their indexes first, which saves copying strings for all but the first of each set.
  LabelSetId add_labels(std::span<const pprof::Label> labels) {
    if (labels.empty()) return kNoLabels;
    uint64_t hash = 0;
    for (const pprof::Label& l : labels) hash = hash_words(hash, l.key, l.text, l.number, l.unit);
    const uint32_t id = label_index_.find_or_add(hash, [&](uint32_t known) {
      const auto other = label_sets_[known].first;
      return std::equal(labels.begin(), labels.end(), other.begin(), other.end());
    });
    if (id == label_sets_.size()) {
      LabelSet set;
      for (const pprof::Label& l : labels) set.push_back({text(l.key), text(l.text), l.number, text(l.unit)});
      label_sets_.emplace_back(labels, out_.samples().intern(std::move(set)));
    }
    return label_sets_[id].second;
  }

  void add_metadata() {
    Metadata& metadata = out_.samples().metadata();
    metadata = {.time = in_.time_nanos,
                .duration = in_.duration_nanos,
                .period = {text(in_.period_type.type), text(in_.period_type.unit), in_.period},
                .default_type = text(in_.default_sample_type),
                .drop_frames = text(in_.drop_frames),
                .keep_frames = text(in_.keep_frames),
                .doc_url = text(in_.doc_url)};
    for (const pprof::Index comment : in_.comments) metadata.comments.push_back(text(comment));
  }

  const pprof::Message& in_;
  ProfileBuilder out_;
  std::vector<StringId> strings_;
  std::vector<MappingId> mappings_;
  std::vector<FrameId> frames_;             // Of all the locations, outermost first within each.
  std::vector<size_t> frame_bounds_ = {0};  // Location i has frames_ from entry i to entry i + 1.
  std::span<const pprof::Index> last_stack_;
  std::vector<NodeId> last_path_ = {kRoot};  // The root, then the node after each location of last_stack_.
  IdIndex label_index_;
  std::vector<std::pair<std::span<const pprof::Label>, LabelSetId>> label_sets_;
};

// A small file can name one long location or string many times over. These two bound what it expands to.

uint64_t count_frames(const pprof::Message& message) {
  uint64_t frames = 0;
  for (const pprof::Index location : message.stacks)
    frames += std::max<size_t>(1, message.locations[location].lines.size);
  return frames;
}

uint64_t count_copied_text(const pprof::Message& message) {
  const auto size = [&](pprof::Index index) { return message.strings[index].size(); };
  uint64_t bytes = 0;
  for (const pprof::Label& label : message.labels) bytes += size(label.key) + size(label.text) + size(label.unit);
  for (const pprof::ValueType& type : message.sample_types) bytes += size(type.type) + size(type.unit);
  for (const pprof::Index comment : message.comments) bytes += size(comment);
  return bytes;
}

Status check_size(const pprof::Message& message, const Limits& limits) {
  if (message.sample_types.size() > limits.max_sample_types) {
    return over_limit("the number of sample types", limits.max_sample_types, "max_sample_types");
  }
  if (count_frames(message) > limits.max_profile_frames) {
    return over_limit("the number of frames", limits.max_profile_frames, "max_profile_frames");
  }
  if (count_copied_text(message) > limits.max_profile_bytes) {
    return over_limit("the text of the labels and comments", limits.max_profile_bytes, "max_profile_bytes");
  }
  return {};
}

}  // namespace

bool looks_like_pprof(std::string_view bytes) {
  // Text can start with a valid tag too, but pprof soon has a byte that text has not: a small number or length.
  const std::string_view start = bytes.substr(0, 512);
  const bool binary = std::any_of(start.begin(), start.end(), [](char c) { return static_cast<uint8_t>(c) < '\t'; });
  const unsigned tag = start.empty() ? 0 : static_cast<uint8_t>(start[0]);
  return binary && tag >= 8 && ((tag & 7) == 0 || (tag & 7) == 2);
}

Result<Profile> read_pprof(std::string_view bytes, const Limits& limits) {
  INGLE_ASSIGN(const pprof::Message message, pprof::parse(bytes));
  INGLE_TRY(check_size(message, limits));
  return Converter(message).convert();
}

}  // namespace ingle
