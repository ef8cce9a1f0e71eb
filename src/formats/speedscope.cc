#include "formats/speedscope.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/text.h"
#include "formats/json_reader.h"
#include "formats/sample_type_limit.h"
#include "formats/speedscope_write.h"
#include "profile/profile_builder.h"

namespace ingle {
namespace {

bool has_speedscope_keys(const JsonKeys& keys) {
  if (keys.has_outer("shared") && keys.has("frames")) return true;
  if (keys.has_outer("activeProfileIndex") || (keys.has_outer("$schema") && keys.has_outer("exporter"))) return true;
  return keys.has_outer("profiles") && (keys.has_outer("$schema") || keys.has("startValue") || keys.has("endValue") ||
                                        keys.has("weights") || keys.has("events") || keys.has("samples"));
}

// `value` times `scale`. It is an integer if all that keeps it from being one is the rounding of decimals,
// as in 0.07 s.
Number scaled(Number value, int64_t scale) {
  Sum product;
  product.add(value, scale);
  const Number result = product.value();
  if (std::holds_alternative<int64_t>(result)) return result;
  const double real = std::get<double>(result);
  const double whole = std::round(real);
  if (std::abs(real) < 0x1p62 && std::abs(real - whole) <= std::abs(real) * 0x1p-51) return static_cast<int64_t>(whole);
  return result;
}

// One entry of "profiles". Its keys come in any order, so it is added up only at its end.
struct Part {
  std::string_view name;
  std::string_view unit;
  std::optional<Number> end;
  bool has_samples = false;
  bool has_weights = false;
  std::vector<NodeId> stacks;  // Of samples; or, for each event, the stack that it leaves.
  std::vector<Number> weights;
  std::vector<Number> times;  // Of events.
};

class SpeedscopeReader {
 public:
  SpeedscopeReader(JsonReader& json, const Limits& limits) : json_(json), limits_(limits) {}

  Result<Profile> read() && {
    read_header();
    json_.rewind();
    for (json_.enter_object(); const auto key = json_.next_key();) {
      if (*key != "profiles") continue;
      for (json_.enter_array(); json_.next_item(); ++parts_) add_part(read_part());
    }
    INGLE_TRY(json_.status());
    if (parts_ == 0) return fail(Fault::kBadInput, "the file has no \"profiles\"; record for longer");
    for (const std::string& warning : json_.warnings()) out_.samples().warn(warning);
    return std::move(out_).finish();
  }

 private:
  void read_header() {
    for (json_.enter_object(); const auto key = json_.next_key();) {
      if (*key == "exporter") is_ours_ = json_.text() == kSpeedscopeExporter;
      if (*key == "activeProfileIndex") active_part_ = json_.integer().value_or(0);
      if (*key != "shared") continue;
      for (json_.enter_object(); const auto inner = json_.next_key();) {
        if (*inner != "frames") continue;
        for (json_.enter_array(); json_.next_item();) frames_.push_back(read_frame());
      }
    }
  }

  FrameId read_frame() {
    Frame frame;
    for (json_.enter_object(); const auto key = json_.next_key();) {
      if (*key == "name") frame.name = out_.tree().intern(json_.text());
      if (*key == "file") frame.file = out_.tree().intern(json_.text());
      if (*key == "line") frame.line = read_position();
      if (*key == "col") frame.column = read_position();
    }
    return out_.tree().intern(frame);
  }

  // Some writers put it in quotes, and some write -1 for none.
  int64_t read_position() {
    return std::max<int64_t>(0, (json_.at_string() ? parse_integer(json_.text()) : json_.integer()).value_or(0));
  }

  Part read_part() {
    Part part;
    for (json_.enter_object(); const auto key = json_.next_key();) {
      if (*key == "name") part.name = json_.at_string() ? json_.text() : json_.token();
      if (*key == "unit") part.unit = json_.text();
      if (*key == "endValue") part.end = json_.number();
      if (*key == "samples") read_samples(part);
      if (*key == "weights") read_weights(part);
      if (*key == "events") read_events(part);
    }
    if (part.name == "null") part.name = {};
    return part;
  }

  FrameId read_frame_index() {
    if (++frames_read_ > limits_.max_profile_frames) {
      json_.reject(too_many_frames(limits_));
    }
    const auto index = static_cast<uint64_t>(json_.integer().value_or(-1));
    if (index < frames_.size()) return frames_[index];
    json_.reject(
        fmt::format("there is no frame {} among the {} of shared.frames", printable(json_.token()), frames_.size()));
    return {};
  }

  // Neighbouring samples tend to share their callers, which then need no lookup.
  void read_samples(Part& part) {
    std::vector<std::pair<FrameId, NodeId>> last;
    for (json_.enter_array(); json_.next_item();) {
      NodeId node = kRoot;
      size_t depth = 0;
      for (json_.enter_array(); json_.next_item(); ++depth) {
        const FrameId frame = read_frame_index();
        if (depth == last.size() || last[depth].first != frame) {
          last.resize(depth);
          last.emplace_back(frame, out_.tree().child(node, frame));
        }
        node = last[depth].second;
      }
      part.stacks.push_back(node);
      part.has_samples = true;
    }
  }

  Number read_amount() {
    const Number amount = json_.number().value_or(int64_t{0});
    if (std::abs(as_double(amount)) > 1e100) json_.reject("this number is too large to add up");
    return amount;
  }

  void read_weights(Part& part) {
    part.has_weights = json_.at_array();
    for (json_.enter_array(); json_.next_item();) part.weights.push_back(read_amount());
  }

  void read_events(Part& part) {
    std::vector<std::pair<FrameId, NodeId>> open = {{FrameId{}, kRoot}};
    for (json_.enter_array(); json_.next_item();) {
      std::string_view type;
      std::optional<Number> time;
      std::optional<FrameId> frame;
      for (json_.enter_object(); const auto key = json_.next_key();) {
        if (*key == "type") type = json_.text();
        if (*key == "at") time = read_amount();
        if (*key == "frame") frame = read_frame_index();
      }
      if (!time || !frame || (type != "O" && type != "C")) {
        json_.reject(R"(an event needs "at", "frame", and a "type" of "O" or "C")");
      } else if (!part.times.empty() && as_double(*time) < as_double(part.times.back())) {
        json_.reject("this event is earlier than the one before it; events must be in order of time");
      } else if (type == "C" && (open.size() == 1 || open.back().first != *frame)) {
        json_.reject("this event closes a frame that is not the innermost open one");
      } else {
        if (type == "C") open.pop_back();
        if (type == "O") open.emplace_back(*frame, out_.tree().child(open.back().second, *frame));
        part.stacks.push_back(open.back().second);
        part.times.push_back(*time);
      }
    }
  }

  // Our own files have a profile for each sample type. Others have one for each thread, and name only a unit.
  SampleType type_of(const Part& part, std::string_view name) const {
    SampleType type{"samples", "count"};
    if (nanoseconds_in(part.unit) != 0) {
      type = {"time", "nanoseconds"};
    } else if (!part.unit.empty() && part.unit != "none") {
      type = {std::string(part.unit), std::string(part.unit)};
    }
    if (is_ours_) type = {std::string(name), type.unit, usual_kind(name)};
    return type;
  }

  void add_part(const Part& part) {
    if (part.has_samples && !part.times.empty()) json_.reject("a profile has both samples and events");
    if (part.has_weights && part.times.empty() && part.weights.size() != part.stacks.size()) {
      json_.reject(fmt::format("the profile {} has {} samples but {} weights", in_quotes(part.name), part.stacks.size(),
                               part.weights.size()));
    }
    if (part.has_samples && !part.has_weights)
      json_.reject(fmt::format("the profile {} has no weights", in_quotes(part.name)));
    const bool negative = is_ours_ && part.name.ends_with(kSpeedscopeNegatives);
    const SampleType type =
        type_of(part, part.name.substr(0, part.name.size() - (negative ? kSpeedscopeNegatives.size() : 0)));
    const auto [entry, is_new] = columns_.emplace(type, columns_.size());
    if (columns_.size() > limits_.max_sample_types) {
      json_.reject(too_many_sample_types(limits_));
    }
    if (json_.failed()) return;

    SampleBuilder& samples = out_.samples();
    if (is_new) samples.add_column(type);
    if (parts_ == 0 || parts_ == active_part_)
      samples.metadata().default_type = samples.columns()[entry->second].type.name;
    column_ = entry->second;
    labels_ = is_ours_ ? kNoLabels : samples.intern({{"profile", std::string(part.name)}});
    const int64_t scale = std::max<int64_t>(1, nanoseconds_in(part.unit)) * (negative ? -1 : 1);
    if (!part.times.empty()) return add_events(part, scale);
    for (size_t i = 0; i < part.stacks.size(); ++i) add(part.stacks[i], scaled(part.weights[i], scale));
  }

  void add_events(const Part& part, int64_t scale) {
    const bool left_open = part.stacks.back() != kRoot;
    if (left_open) out_.samples().warn("some frames were never closed, and count until the end of their profile");
    const bool ends_later =
        part.end && as_double(*part.end) > as_double(part.times.back()) && as_double(*part.end) <= 1e100;
    const Number end = ends_later ? *part.end : part.times.back();
    for (size_t i = 0; i < part.stacks.size(); ++i) {
      if (part.stacks[i] == kRoot) continue;
      Sum length;
      length.add(scaled(i + 1 < part.times.size() ? part.times[i + 1] : end, scale));
      length.add(scaled(part.times[i], scale), -1);
      add(part.stacks[i], length.value());
    }
  }

  void add(NodeId node, Number weight) {
    const size_t row = out_.samples().row({node, labels_});
    std::visit([&](auto value) { out_.samples().add(row, column_, value); }, weight);
  }

  JsonReader& json_;
  const Limits& limits_;
  ProfileBuilder out_;
  bool is_ours_ = false;
  int64_t active_part_ = 0;
  int64_t parts_ = 0;
  std::vector<FrameId> frames_;
  uint64_t frames_read_ = 0;
  std::map<SampleType, size_t> columns_;
  size_t column_ = 0;  // These two are of the part that is being added.
  LabelSetId labels_{};
};

}  // namespace

bool looks_like_speedscope(std::string_view start) { return find_json(start, has_speedscope_keys).has_value(); }

Result<Profile> read_speedscope(Input& input, const Limits& limits) {
  INGLE_ASSIGN(JsonReader json, JsonReader::open(input, has_speedscope_keys));
  return SpeedscopeReader(json, limits).read();
}

}  // namespace ingle
