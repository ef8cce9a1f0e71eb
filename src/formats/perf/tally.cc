#include "formats/perf/tally.h"

#include <linux/perf_event.h>

#include <algorithm>

#include "formats/perf/rewrite.h"
#include "formats/sample_type_limit.h"

namespace ingle::perf {
namespace {

constexpr size_t kCachedMappings = 1 << 16;
constexpr size_t kCachedFrames = 1 << 14;

int64_t as_value(uint64_t period) { return static_cast<int64_t>(std::min<uint64_t>(period, INT64_MAX)); }

// Empty if its call chains are read.
std::string_view caveat_of(const Event& event) {
  if ((event.sample_type & PERF_SAMPLE_STACK_USER) != 0) {
    return "the stacks of `--call-graph dwarf` are not unwound, so callers in user space are missing; give the output "
           "of `perf script`, or record with `--call-graph fp`";
  }
  if ((event.sample_type & PERF_SAMPLE_BRANCH_STACK) != 0 &&
      (event.branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK) != 0) {
    return "the stacks of `--call-graph lbr` are not read, so callers in user space are missing; give the output of "
           "`perf script`, or record with `--call-graph fp`";
  }
  return {};
}

Profile with_build_ids(Profile profile, const BuildIds& ids) {
  return with_changed_frames(std::move(profile), [&](FrameFacts& frame) {
    const auto listed = ids.find(frame.file.starts_with(kKernelFile) ? kKernelFile : frame.file);
    if (frame.build_id.empty() && listed != ids.end()) frame.build_id = listed->second;
  });
}

}  // namespace

Status Tally::add(const Hit& hit, LabelSetId labels, NodeId base) {
  INGLE_ASSIGN(const size_t column, column_of(hit.event));
  NodeId node = base;
  for (size_t level = hit.stack.size(); level-- > 0;) node = tree_.child(node, frame_of(hit.stack[level]));
  const size_t row = samples_.row({node, labels});
  if (row == rows_) {
    if (++rows_ >= 100 && frames_.size() == 1) frames_.assign(kCachedFrames, {});
    row_frames_ += std::max<size_t>(hit.stack.size(), 1);
    if (row_frames_ > limits_.max_profile_frames) return too_many_frames(limits_);
  }
  samples_.add(row, column, int64_t{1});
  samples_.add(row, column + 1, as_value(hit.period));
  ++events_[hit.event].samples;
  first_time_ = std::min(first_time_, hit.time == 0 ? UINT64_MAX : hit.time);
  last_time_ = std::max(last_time_, hit.time);
  return {};
}

Status Tally::add_unsampled(uint32_t event, uint64_t period, Sample sample) {
  INGLE_ASSIGN(const size_t column, column_of(event));
  const size_t row = samples_.row(sample);
  rows_ = std::max(rows_, row + 1);
  samples_.add(row, column + 1, as_value(period));
  return {};
}

// A file has the names of its events, and its build ids, only at its end.
Profile Tally::finish(const Recording& recording) && {
  const std::vector<Event>& events = recording.events().all();
  for (size_t i = 0; i < events_.size(); ++i) {
    if (events_[i].column && !caveat_of(events[i]).empty()) samples_.warn(std::string(caveat_of(events[i])));
  }
  Profile profile = std::move(samples_).finish(tree_.snapshot());
  for (size_t i = 0; i < events_.size(); ++i) {
    if (!events_[i].column) continue;
    profile.columns[*events_[i].column].type = {events[i].name + "_samples", "count"};
    profile.columns[*events_[i].column + 1].type = {events[i].name, events[i].is_clock ? "nanoseconds" : "count"};
  }
  profile = with_build_ids(std::move(profile), recording.build_ids());
  if (events_.empty()) return profile;

  const auto main = std::max_element(events_.begin(), events_.end(), [](const Counted& a, const Counted& b) {
    return std::pair(a.samples, a.column.has_value()) < std::pair(b.samples, b.column.has_value());
  });
  const Event& event = events[main - events_.begin()];
  const SampleType& type = profile.columns[*main->column + 1].type;
  profile.metadata.default_type = type.name;
  if (event.has_fixed_period) profile.metadata.period = {type.name, type.unit, as_value(event.period)};
  if (first_time_ < last_time_ && last_time_ - first_time_ <= kMaxTime) {
    profile.metadata.time = recording.time_of_day(first_time_).value_or(0);
    profile.metadata.duration = as_value(last_time_ - first_time_);
  }
  return profile;
}

Result<size_t> Tally::column_of(uint32_t event) {
  if (event >= events_.size()) events_.resize(event + 1);
  std::optional<size_t>& column = events_[event].column;
  if (column) return *column;
  if (samples_.columns().size() + 2 > limits_.max_sample_types) return too_many_sample_types(limits_);
  column = samples_.add_column({std::to_string(event) + "_samples"});
  samples_.add_column({std::to_string(event)});
  return *column;
}

MappingId Tally::mapping_of(const Region& region) {
  if (mappings_.size() > kCachedMappings) mappings_.clear();
  MappingId& known = mappings_[region.serial];
  if (known != kNoMapping) return known;
  const StringId file = tree_.intern(region.file);
  if (!region.has_file) return known = tree_.intern(Mapping{.file = file});
  return known = tree_.intern(Mapping{file, tree_.intern(region.build_id), region.offset, region.size, region.start});
}

FrameId Tally::frame_of(const Site& site) {
  if (site.region == nullptr) return tree_.intern(Frame{.offset = site.address});
  const Region& region = *site.region;
  CachedFrame& cached = frames_[(hash_words(region.serial, site.address) >> 32) & (frames_.size() - 1)];
  if (cached.region == region.serial && cached.address == site.address) return cached.frame;
  const uint64_t offset = region.has_file ? site.address - region.start + region.offset : site.address;
  const Frame frame{.name = tree_.intern(region.symbol), .mapping = mapping_of(region), .offset = offset};
  cached = {region.serial, site.address, tree_.intern(frame)};
  return cached.frame;
}

}  // namespace ingle::perf
