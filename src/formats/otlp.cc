#include "formats/otlp.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/protobuf.h"
#include "base/text.h"
#include "base/text_stream.h"
#include "formats/otlp/json.h"
#include "formats/otlp/sample_labels.h"
#include "formats/otlp/stacks.h"
#include "formats/sample_type_limit.h"
#include "profile/profile_builder.h"

namespace ingle {
namespace {

constexpr size_t kLengthBytes = 4;  // Before each message of a file that has several, big-endian.
constexpr size_t kMostMessages = 250'000;
constexpr size_t kMostCutOff = 16;  // Each may take a search through the rest of the file.
// Every message spells its labels anew, so a long file may have this many times its size in text on top of the limit.
constexpr uint64_t kTextPerByte = 16;
constexpr std::string_view kZstdMagic = "\x28\xB5\x2F\xFD";

// A field that holds bytes, of which only the start may be there. The number of any other is 0.
struct SizedField {
  uint64_t number = 0;
  std::string_view content;
};

SizedField next_field(Cursor& in) {
  const uint64_t tag = in.varint();
  const uint64_t size = in.varint();
  if (in.failed() || static_cast<WireType>(tag & 7) != WireType::kBytes) return {};
  return {tag >> 3, in.bytes(std::min<uint64_t>(size, in.remaining()))};
}

// Field 1 of pprof is a sample type, which holds only numbers.
bool starts_as_resource(std::string_view content) {
  Cursor in(content);
  SizedField field = next_field(in);
  if (field.number == 1) field = next_field(in);
  Cursor scope(field.content);
  const uint64_t first = next_field(scope).number;
  return field.number == 2 && (first == 1 || first == 2);
}

// Field 2 of pprof is a sample, which has the fields 1 and 2 once each at most, and then labels.
bool starts_as_dictionary(std::string_view content) {
  Cursor in(content);
  for (int early_fields = 0; early_fields <= 2;) {
    const uint64_t number = next_field(in).number;
    if (number == 0 || number > 3) return number != 0 && number <= 7;
    if (number != 3) ++early_fields;
  }
  return true;
}

bool starts_as_protobuf(std::string_view start) {
  for (Cursor in(start);;) {
    const SizedField field = next_field(in);
    if (field.number != 1) return field.number == 2 && starts_as_dictionary(field.content);
    if (starts_as_resource(field.content)) return true;
  }
}

// Text can start as protobuf does. A long description of the resource may come before the first byte that text has not.
bool is_protobuf(std::string_view start) {
  return starts_as_protobuf(start) && (looks_binary(start) || start.find('\0') != std::string_view::npos);
}

bool is_json(std::string_view start) { return find_json(start, otlp::has_otlp_keys).has_value(); }

// A length of 128 MiB would be the first to start as protobuf does.
bool has_lengths(std::string_view start) {
  if (start.size() <= kLengthBytes || static_cast<uint8_t>(start[0]) >= 8) return false;
  const std::string_view first = start.substr(kLengthBytes);
  return first.starts_with(kZstdMagic) || starts_as_protobuf(first) || (first.starts_with('{') && is_json(first));
}

// Adds up the messages of a file. What describes a process becomes labels of its samples.
class FileReader {
 public:
  explicit FileReader(const Limits& limits)
      : limits_(limits), budget_(limits), spare_bytes_(limits.max_profile_bytes) {}

  Result<Profile> read(std::string_view file) && {
    INGLE_TRY(has_lengths(file) ? read_sized(file) : is_protobuf(file) ? add(otlp::parse(file, {})) : read_lines(file));
    if (columns_.empty()) return fail(Fault::kBadInput, "the file holds no profiles");
    return std::move(out_).finish();
  }

 private:
  Status read_sized(std::string_view file) {
    for (Cursor in(file); !in.at_end();) {
      const size_t start = file.size() - in.remaining();
      uint64_t size = 0;
      for (const char byte : in.bytes(kLengthBytes)) size = size << 8 | static_cast<uint8_t>(byte);
      const std::string_view bytes = in.bytes(size);
      const std::string place = fmt::format("the message at byte {}", start);
      if (in.failed()) return note_cut_off(place);
      INGLE_TRY(count_message());
      INGLE_TRY(in_context(place, read_one(bytes)));
    }
    return {};
  }

  // Each may be compressed on its own.
  Status read_one(std::string_view bytes) {
    if (bytes.empty()) return {};
    INGLE_ASSIGN(Input input, Input::of_bytes(bytes, limits_));
    INGLE_ASSIGN(const std::string_view content, input.whole());
    if (content.size() > spare_bytes_)
      return over_limit("the file, expanded,", limits_.max_profile_bytes, "max_profile_bytes");
    spare_bytes_ -= content.size();
    if (!content.starts_with('{')) return add(otlp::parse(content, {}));
    if (is_json(content)) return add_json(content);
    out_.samples().warn("skipped the messages that hold no profiles");
    return {};
  }

  // The exporter writes a message on each line, and may write traces and metrics to the same file.
  Status read_lines(std::string_view file) {
    uint64_t line = 1;
    uint64_t skipped = 0;
    std::string_view first_skipped;
    while (!file.empty()) {
      const size_t indent = std::min(file.find_first_not_of(" \t\r"), file.size());
      const std::string_view text = file.substr(indent);
      std::optional<size_t> length;
      if (starts_message(text)) {
        INGLE_TRY(count_message());
        length = otlp::json_length(text);
        const std::string place = fmt::format("the message on line {}", line);
        INGLE_TRY(length ? in_context(place, add_json(text.substr(0, *length))) : note_cut_off(place));
      } else if (!text.empty() && text[0] != '\n' && ++skipped == 1) {
        first_skipped = trim(text.substr(0, text.find('\n')));
      }
      const size_t taken = length ? indent + *length : std::min(file.find('\n'), file.size() - 1) + 1;
      line += std::count(file.begin(), file.begin() + taken, '\n');
      file.remove_prefix(taken);
    }
    if (skipped > 0) {
      out_.samples().warn(fmt::format("skipped lines that hold no profiles, {} in all, the first being {}", skipped,
                                      in_quotes(first_skipped)));
    }
    return {};
  }

  // Its first keys say so.
  static bool starts_message(std::string_view text) {
    constexpr size_t kEnoughBytes = 256;
    return text.starts_with('{') && find_json(text.substr(0, kEnoughBytes), otlp::has_otlp_keys) == 0;
  }

  Status count_message() {
    if (++messages_ <= kMostMessages) return {};
    return fail(Fault::kTooLarge, fmt::format("the file has more than {} messages; give it in parts", kMostMessages));
  }

  // The collector may still be writing the file, or have been killed.
  Status note_cut_off(const std::string& place) {
    if (columns_.empty() || ++cut_off_ > kMostCutOff)
      return fail(Fault::kBadInput, place + " is cut off; copy the file again");
    out_.samples().warn(place + " is cut off, and is left out");
    return {};
  }

  Status add_json(std::string_view text) {
    std::vector<std::string> warnings;
    INGLE_TRY(add(otlp::parse_json(text, limits_, warnings)));
    for (const std::string& warning : warnings) out_.samples().warn(warning);
    return {};
  }

  Status add(const Result<otlp::Message>& message) {
    if (!message) return Failure(message.error());
    otlp::NodeMaker nodes(*message->dictionary, out_.tree());
    Status status;
    std::optional<TimeRange> span;
    const auto take = [&](const otlp::Part& part) {
      if (status) status = add_part(part, nodes);
      const Metadata& own = part.profile.metadata;
      if (span && own.time == 0) return;
      if (span && span->from == 0) span.reset();
      const TimeRange range{own.time, own.time + own.duration};
      span = span ? TimeRange{std::min(span->from, range.from), std::max(span->to, range.to)} : range;
    };
    const auto refuse = [&](std::string_view /*service*/, const Error& error) {
      if (status) status = Failure(error);
    };
    otlp::read_parts(*message, limits_, budget_, {take, refuse});
    if (span) add_time(*span);
    budget_.text_bytes += kTextPerByte * message->dictionary->message->size();
    return status;
  }

  // The profiles of one message are taken side by side, and messages one after another.
  void add_time(TimeRange span) {
    Metadata& metadata = out_.samples().metadata();
    if (metadata.time == 0 || (span.from != 0 && span.from < metadata.time)) metadata.time = span.from;
    metadata.duration = std::min(metadata.duration + std::min(span.length(), kMaxTime), kMaxTime);
  }

  Status add_part(const otlp::Part& part, otlp::NodeMaker& nodes) {
    SampleBuilder& samples = out_.samples();
    const Profile& profile = part.profile;
    if (columns_.empty()) {
      samples.metadata().period = profile.metadata.period;
      samples.metadata().default_type = profile.metadata.default_type;
    }
    INGLE_ASSIGN(const std::vector<LabelSetId> sets, add_label_sets(part));
    std::vector<size_t> rows(profile.samples.size());
    for (size_t i = 0; i < rows.size(); ++i)
      rows[i] = samples.row({nodes.node(part.stacks[i]), sets[at(profile.samples[i].labels)]});
    for (const Column& column : profile.columns) {
      INGLE_ASSIGN(const size_t target, column_of(column.type));
      const auto& values = std::get<std::vector<int64_t>>(column.values);
      for (size_t i = 0; i < rows.size(); ++i) samples.add(rows[i], target, values[i]);
    }
    for (const std::string& warning : profile.warnings) samples.warn(warning);
    return {};
  }

  Result<std::vector<LabelSetId>> add_label_sets(const otlp::Part& part) {
    std::vector<LabelSetId> ids;
    for (LabelSet set : part.profile.label_sets) {
      const auto own_labels = static_cast<ptrdiff_t>(set.size());
      for (const auto& label : part.labels) {
        INGLE_TRY(spend_text(budget_, label.first.size() + label.second.size() + 1, limits_));
        const auto is_same = [&](const SampleLabel& own) { return own.key == label.first; };
        if (std::none_of(set.begin(), set.begin() + own_labels, is_same)) set.push_back({label.first, label.second});
      }
      ids.push_back(out_.samples().intern(std::move(set)));
    }
    return ids;
  }

  Result<size_t> column_of(const SampleType& type) {
    if (const auto known = columns_.find(type); known != columns_.end()) {
      out_.samples().count_profiles(known->second, 1);
      return known->second;
    }
    if (columns_.size() >= limits_.max_sample_types) return too_many_sample_types(limits_);
    return columns_[type] = out_.samples().add_column(type);
  }

  const Limits& limits_;
  otlp::Budget budget_;
  uint64_t spare_bytes_;
  ProfileBuilder out_;
  std::map<SampleType, size_t> columns_;
  size_t messages_ = 0;
  size_t cut_off_ = 0;
};

}  // namespace

bool looks_like_otlp(std::string_view start) { return has_lengths(start) || is_protobuf(start) || is_json(start); }

Result<Profile> read_otlp(Input& input, const Limits& limits) {
  INGLE_ASSIGN(const std::string_view file, input.whole());
  return FileReader(limits).read(file);
}

}  // namespace ingle
