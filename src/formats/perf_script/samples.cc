#include "formats/perf_script/samples.h"

#include <algorithm>
#include <charconv>

#include "base/hash.h"
#include "base/path.h"
#include "formats/sample_type_limit.h"
#include "profile/perf_event.h"

namespace ingle::perf {
namespace {

constexpr size_t kCacheBytes = 4 * kMiB;
constexpr std::string_view kUnknown = "[unknown]";

// Without -F sym, a frame has nothing but its address to go by.
bool lacks_symbol(std::string_view place) {
  return place.empty() || (place[0] == '(' && parse_place(place).symbol.empty());
}

}  // namespace

uint32_t TextIndex::intern(std::string_view text) {
  const uint32_t id = index_.find_or_add(hash_bytes(text), [&](uint32_t known) { return this->text(known) == text; });
  if (id + 1 == bounds_.size()) bounds_.push_back(bytes_.append(text).size());
  return id;
}

Status Samples::open(const Header& header) {
  INGLE_TRY(close());
  choose_event(header.event);
  const uint32_t comm = comms_.intern(header.comm);
  if (comm == labels_by_comm_.size()) {
    labels_by_comm_.push_back(samples_.intern({{.key = "comm", .text = std::string(header.comm)}}));
  }
  labels_ = labels_by_comm_[comm];
  period_ = header.period;
  stack_.clear();
  has_chain_ = false;
  is_open_ = true;
  return {};
}

void Samples::set_only_frame(const FrameLine& line) {
  // Where there are call chains it is a data address, and this sample's chain may be empty.
  if (!events_[event_].has_chains) stack_.assign(1, frame_of(line, Address::kInProcess));
}

Status Samples::add_frame(const FrameLine& line) {
  if (!std::exchange(has_chain_, true)) stack_.clear();
  if (stack_.size() >= limits_.max_profile_frames) return too_many_frames(limits_);
  // The functions that are inlined at the leaf come before it, with its address.
  at_leaf_ = stack_.empty() || (at_leaf_ && frames_[at(stack_.back())].inlined);
  stack_.push_back(frame_of(line, at_leaf_ ? Address::kOfLeaf : Address::kOfReturn));
  return {};
}

void Samples::set_source(const SourceLine& source) {
  if (stack_.empty()) return;
  Frame frame = frames_[at(stack_.back())];
  frame.file = tree_.intern(source.file);
  frame.line = source.line;
  frame.inlined = frame.inlined || source.inlined;
  stack_.back() = intern(frame);
}

bool Samples::has_event(std::string_view name) const {
  return std::any_of(events_.begin(), events_.end(), [&](const Event& event) { return event.name == name; });
}

Result<Profile> Samples::finish(LineReader& lines) && {
  INGLE_TRY(lines.finish(samples_));
  INGLE_TRY(close());
  if (rows_ == 0) return lines.broken("the text ends before any sample; check that `perf record` took some");
  const Event& main = *std::max_element(events_.begin(), events_.end(),
                                        [](const Event& a, const Event& b) { return a.samples < b.samples; });
  samples_.metadata().default_type = samples_.columns()[main.period_column.value_or(*main.count_column)].type.name;
  return std::move(samples_).finish(tree_.snapshot());
}

Status Samples::close() {
  if (!std::exchange(is_open_, false)) return {};
  if (all_addresses_) place_inlined_frames();
  const size_t row = samples_.row({node_of_stack(), labels_});
  if (row == rows_) {
    ++rows_;
    row_frames_ += stack_.size();
    if (row_frames_ > limits_.max_profile_frames) return too_many_frames(limits_);
  }
  Event& event = events_[event_];
  INGLE_TRY(add_columns(event));
  ++event.samples;
  event.has_chains = event.has_chains || has_chain_;
  samples_.add(row, *event.count_column, int64_t{1});
  if (period_) samples_.add(row, *event.period_column, *period_);
  return {};
}

void Samples::choose_event(std::string_view name) {
  if (event_ < events_.size() && events_[event_].name == name) return;
  event_ = 0;
  while (event_ < events_.size() && events_[event_].name != name) ++event_;
  if (event_ == events_.size()) events_.push_back({.name = std::string(name)});
}

Status Samples::add_columns(Event& event) {
  if (!event.count_column) {
    event.count_column = samples_.add_column({event.name.empty() ? "samples" : event.name + "_samples", "count"});
  }
  if (period_ && !event.period_column) {
    const std::string unit(perf_event_unit(event.name));
    event.period_column = samples_.add_column({event.name.empty() ? "period" : event.name, unit});
  }
  if (samples_.columns().size() <= limits_.max_sample_types) return {};
  return too_many_sample_types(limits_);
}

FrameId Samples::frame_of(const FrameLine& line, Address kind) {
  if (lacks_symbol(line.place)) return at_address(frames_[at(parse_frame(line.place))], line.address, kind);
  if (places_.bytes() > kCacheBytes) {
    places_ = {};
    frames_by_place_.clear();
  }
  const uint32_t place = places_.intern(line.place);
  if (place == frames_by_place_.size()) frames_by_place_.push_back(parse_frame(line.place));
  const FrameId id = frames_by_place_[place];
  const Frame& frame = frames_[at(id)];
  if (!frame.has_symbol()) return unknown_at(id, line, kind);
  return all_addresses_ && frame.mapping != kNoMapping ? at_address(frame, line.address, kind) : id;
}

// perf prints no module for an inlined function. It is where the next one that is not inlined is.
void Samples::place_inlined_frames() {
  for (size_t level = stack_.size(); level-- > 1;) {
    const Frame& host = frames_[at(stack_[level])];
    Frame frame = frames_[at(stack_[level - 1])];
    if (!frame.inlined || frame.mapping != kNoMapping) continue;
    frame.mapping = host.mapping;
    frame.offset = host.offset;
    stack_[level - 1] = intern(frame);
  }
}

// A frame that perf could not name goes by its module, but keeps its address for a binary that can.
FrameId Samples::unknown_at(FrameId id, const FrameLine& line, Address kind) {
  const auto [known, is_new] = placeholders_.try_emplace(id);
  if (is_new) {
    const std::string_view module = parse_place(line.place).module;
    const bool is_file = module.starts_with('/') && !module.starts_with("//") && !module.ends_with(".map");
    if (is_file) known->second = tree_.intern('[' + std::string(base_name(module)) + ']');
  }
  if (known->second == kEmptyString) return id;
  Frame frame = frames_[at(id)];
  frame.name = known->second;
  return at_address(frame, line.address, kind);
}

FrameId Samples::at_address(Frame frame, std::string_view digits, Address kind) {
  std::from_chars(digits.data(), digits.data() + digits.size(), frame.offset, 16);
  if (frame.mapping == kNoMapping) return intern(frame);
  if (kind == Address::kOfReturn && frame.offset > 1) --frame.offset;  // Into the call.
  if (kind == Address::kInProcess) {
    // In a mapping of all memory, offsets are addresses.
    frame.mapping = tree_.intern(Mapping{.file = tree_.snapshot().mapping(frame.mapping).file, .size = UINT64_MAX});
  }
  return intern(frame);
}

FrameId Samples::parse_frame(std::string_view text) {
  Place place = parse_place(text);
  has_modules_ = has_modules_ || !place.module.empty();
  has_bare_modules_ = has_bare_modules_ || (!place.module.empty() && !place.has_path());
  if (place.module == kUnknown || place.module == "unknown") place.module = {};
  // A frame with no symbol is named after its module, in brackets. Some modules have them already.
  if (place.symbol == kUnknown) place.symbol = place.module.starts_with('[') ? place.module : std::string_view();
  Frame frame{.name = tree_.intern(place.symbol), .inlined = place.inlined};
  if (!place.module.empty()) frame.mapping = tree_.intern(Mapping{.file = tree_.intern(place.module)});
  return intern(frame);
}

FrameId Samples::intern(const Frame& frame) {
  const FrameId id = tree_.intern(frame);
  if (at(id) == frames_.size()) frames_.push_back(frame);
  return id;
}

NodeId Samples::node_of_stack() {
  if (stacks_.bytes() > kCacheBytes) {
    stacks_ = {};
    nodes_by_stack_.clear();
  }
  const uint32_t id = stacks_.intern({reinterpret_cast<const char*>(stack_.data()), stack_.size() * sizeof(FrameId)});
  if (id == nodes_by_stack_.size()) {
    NodeId node = kRoot;
    for (size_t level = stack_.size(); level-- > 0;) node = tree_.child(node, stack_[level]);
    nodes_by_stack_.push_back(node);
  }
  return nodes_by_stack_[id];
}

}  // namespace ingle::perf
