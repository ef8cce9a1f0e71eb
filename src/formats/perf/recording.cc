#include "formats/perf/recording.h"

#include <fmt/core.h>
#include <linux/perf_event.h>
#include <zstd.h>

#include <algorithm>
#include <new>

#include "base/hex.h"

namespace ingle::perf {
namespace {

// The records that perf adds to the kernel's.
enum ToolRecord : uint32_t {
  kAttributes = 64,
  kTracingData = 66,
  kBuildId = 67,
  kEndOfRound = 68,
  kTrace = 71,
  kEventUpdate = 78,
  kFeature = 80,
  kCompressed = 81,
  kCompressedAndPadded = 83,
};

constexpr uint64_t kNameUpdate = 2;
constexpr uint16_t kStatesBuildIdSize = 1U << 15;
constexpr size_t kExpansionStep = size_t{128} << 10;

// Moves the record at the front of `bytes` to `record`. False if there is no whole one.
Result<bool> next_record(std::string_view& bytes, Record& record) {
  Fields fields(bytes);
  record.type = fields.u32();
  record.misc = fields.u16();
  const uint16_t size = fields.u16();
  if (fields.failed() || size > bytes.size()) return false;
  if (size < Record::kHeaderBytes) {
    return fail(Fault::kBadInput, fmt::format("a record has {} bytes, which is less than its header", size));
  }
  record.body = fields.bytes(size - Record::kHeaderBytes);
  bytes.remove_prefix(size);
  return true;
}

}  // namespace

void Recording::FreeExpander::operator()(ZSTD_DCtx_s* expander) const { ZSTD_freeDCtx(expander); }

Recording::Recording(Listener& listener, const Limits& limits)
    : limits_(limits), replay_(events_, listener, limits), order_(replay_, limits.max_profile_bytes / 2) {}

Result<size_t> Recording::take(std::string_view bytes) {
  const uint64_t start = position_;
  const uint64_t end = start + bytes.size();
  for (Record record;;) {
    const size_t skipped = std::min<uint64_t>(bytes_to_skip_, bytes.size());
    bytes_to_skip_ -= skipped;
    bytes.remove_prefix(skipped);
    position_ = end - bytes.size();
    const Result<bool> found = next_record(bytes, record);
    if (found && !*found) return position_ - start;
    const bool is_packed = record.type == kCompressed || record.type == kCompressedAndPadded;
    Status status = !found ? Failure(found.error()) : is_packed ? expand(record) : take_record(record);
    if (!status) return Failure(in_context(fmt::format("at byte {} of the records", position_), status).error());
  }
}

Status Recording::take_record(const Record& record) {
  if (Replay::plays(record.type)) return order_.add(record, events_.time_of(record));
  Fields fields(record.body);
  switch (record.type) {
    case kEndOfRound:
      return order_.end_round();
    case kAttributes: {
      fields.u32();
      const size_t size = std::max<size_t>(fields.u32(), PERF_ATTR_SIZE_VER0);
      if (size > record.body.size()) return fail(Fault::kBadInput, "the attributes of an event are cut short");
      return events_.add(record.body.substr(0, size), record.body.substr(size), limits_);
    }
    case kFeature: {
      const Feature feature{fields.u64()};
      return take_feature(feature, fields.bytes(fields.remaining()));
    }
    case kEventUpdate:
      if (fields.u64() == kNameUpdate) {
        const uint64_t id = fields.u64();
        events_.rename(id, fields.last_text());
      }
      break;
    case kBuildId:
      take_build_id(record);
      break;
    case kTracingData:
      bytes_to_skip_ = fields.u32();
      break;
    case kTrace:
      bytes_to_skip_ = fields.u64();
      has_traces_ = true;
      break;
    default:
      break;
  }
  return {};
}

Status Recording::expand(const Record& record) {
  Fields fields(record.body);
  const std::string_view packed = record.type == kCompressed ? record.body : fields.bytes(fields.u64());
  if (fields.failed()) return fail(Fault::kBadInput, "a compressed record is shorter than it says");
  if (!expander_) expander_.reset(ZSTD_createDCtx());
  if (!expander_) throw std::bad_alloc();
  ZSTD_inBuffer in{packed.data(), packed.size(), 0};
  for (bool more = true; more;) {
    const size_t kept = expanded_.size();
    const size_t room = std::min(kExpansionStep, 16 * (packed.size() + 16));
    expanded_.resize(kept + room);
    ZSTD_outBuffer out{expanded_.data() + kept, room, 0};
    const size_t outcome = ZSTD_decompressStream(expander_.get(), &out, &in);
    if (ZSTD_isError(outcome) != 0) {
      return fail(Fault::kBadInput, fmt::format("a compressed record is damaged ({})", ZSTD_getErrorName(outcome)));
    }
    expanded_.resize(kept + out.pos);
    all_expanded_bytes_ += out.pos;
    if (all_expanded_bytes_ > std::max(limits_.max_profile_bytes, kMaxExpansion * position_)) {
      return over_limit("what the compressed records expand to", limits_.max_profile_bytes, "max_profile_bytes");
    }
    INGLE_TRY(take_expanded());
    more = in.pos < in.size || out.pos == room;
  }
  return {};
}

Status Recording::take_expanded() {
  std::string_view rest = expanded_;
  for (Record record;;) {
    INGLE_ASSIGN(const bool found, next_record(rest, record));
    if (!found) break;
    INGLE_TRY(take_record(record));
  }
  expanded_.erase(0, expanded_.size() - rest.size());
  return {};
}

Status Recording::take_feature(Feature feature, std::string_view content) {
  switch (feature) {
    case Feature::kEventNames:
      events_.take_names(content);
      break;
    case Feature::kBuildIds:
      for (Record record; next_record(content, record).value_or(false);) take_build_id(record);
      break;
    case Feature::kClock: {
      Fields fields(content);
      fields.u64();  // A version, and which clock it is.
      const uint64_t time_of_day = fields.u64();
      const uint64_t time = fields.u64();
      if (!fields.failed()) clock_offset_ = time_of_day - time;
      break;
    }
    case Feature::kFolder:
      return fail(Fault::kBadInput,
                  "this is one part of a recording made with --threads, which is not read; give "
                  "the output of `perf script`, or record without --threads");
  }
  return {};
}

void Recording::take_build_id(const Record& record) {
  constexpr std::string_view kPadding("\0\0\0\0", 4);
  Fields fields(record.body);
  fields.u32();
  std::string_view id = fields.bytes(20);
  const size_t size = fields.u32() & 0xFF;
  const std::string_view file = fields.last_text();
  const uint16_t mode = record.misc & PERF_RECORD_MISC_CPUMODE_MASK;
  if (fields.failed() || mode == PERF_RECORD_MISC_GUEST_KERNEL || mode == PERF_RECORD_MISC_GUEST_USER) return;
  if ((record.misc & kStatesBuildIdSize) != 0) {
    id = id.substr(0, size);
  } else {
    while (id.ends_with(kPadding)) id.remove_suffix(kPadding.size());  // Before perf 5.11, all had 20 bytes.
  }
  // A kernel that was found as a vmlinux file is listed under that path.
  const bool is_kernel = mode == PERF_RECORD_MISC_KERNEL && file.find("vmlinux") != std::string_view::npos;
  const auto [entry, is_new] = build_ids_.emplace(is_kernel ? kKernelFile : file, to_hex(id));
  // Two builds were at one path, as in two containers, and nothing says which process had which.
  if (!is_new && entry->second != to_hex(id)) entry->second.clear();
}

std::optional<Nanos> Recording::time_of_day(uint64_t time) const {
  if (!clock_offset_ || time + *clock_offset_ > kMaxTime) return {};
  return time + *clock_offset_;
}

std::vector<std::string> Recording::take_warnings() {
  std::vector<std::string> warnings = replay_.take_warnings();
  if (std::exchange(has_traces_, false)) {
    warnings.emplace_back(
        "hardware traces, such as Intel PT's and Arm SPE's, are not decoded; give the output of "
        "`perf script --itrace`");
  }
  return warnings;
}

}  // namespace ingle::perf
