#include "formats/perf/events.h"

#include <fmt/core.h>
#include <linux/perf_event.h>

#include <algorithm>
#include <array>
#include <span>

#include "base/time.h"

namespace ingle::perf {
namespace {

constexpr size_t kMaxIds = 4'000'000;
constexpr uint64_t kBranchCounters = 1U << 19;  // PERF_SAMPLE_BRANCH_COUNTERS, since Linux 6.8.
// The last fields of a record that is no sample.
constexpr uint64_t kAfterTime = PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER;

constexpr auto kHardwareNames = std::to_array<std::string_view>(
    {"cycles", "instructions", "cache-references", "cache-misses", "branches", "branch-misses", "bus-cycles",
     "stalled-cycles-frontend", "stalled-cycles-backend", "ref-cycles"});
constexpr auto kSoftwareNames =
    std::to_array<std::string_view>({"cpu-clock", "task-clock", "page-faults", "context-switches", "cpu-migrations",
                                     "minor-faults", "major-faults", "alignment-faults", "emulation-faults", "dummy"});

// For a recording that ends before its names.
std::string implied_name(const perf_event_attr& attributes) {
  std::span<const std::string_view> names;
  if (attributes.type == PERF_TYPE_HARDWARE) names = kHardwareNames;
  if (attributes.type == PERF_TYPE_SOFTWARE) names = kSoftwareNames;
  std::string name = attributes.config < names.size()
                         ? std::string(names[attributes.config])
                         : fmt::format("event-{}-{:#x}", attributes.type, attributes.config);
  if (attributes.exclude_kernel != attributes.exclude_user) name += attributes.exclude_kernel ? ":u" : ":k";
  return name;
}

Event event_from(std::string_view bytes) {
  perf_event_attr attributes{};
  std::copy_n(bytes.begin(), std::min(bytes.size(), sizeof attributes), reinterpret_cast<char*>(&attributes));
  Event event{.name = implied_name(attributes),
              .sample_type = attributes.sample_type,
              .read_format = attributes.read_format,
              .branch_sample_type = attributes.branch_sample_type,
              .user_registers = std::popcount(attributes.sample_regs_user),
              .interrupt_registers = std::popcount(attributes.sample_regs_intr),
              .is_clock = attributes.type == PERF_TYPE_SOFTWARE && attributes.config <= PERF_COUNT_SW_TASK_CLOCK,
              .inherited = attributes.inherit != 0,
              .stamps_all_records = attributes.sample_id_all != 0};
  // The kernel turns the frequency of a clock into a period. Other events have theirs adjusted as they go.
  event.has_fixed_period = attributes.sample_period != 0 && (!attributes.freq || event.is_clock);
  if (event.has_fixed_period)
    event.period = attributes.freq ? kSecond / attributes.sample_freq : attributes.sample_period;
  return event;
}

size_t count_of(uint64_t sample_type, uint64_t fields) { return std::popcount(sample_type & fields); }

uint64_t word_at(std::string_view body, size_t index) {
  Fields fields(body);
  fields.words(index);
  return fields.u64();
}

// The last word is number 1.
uint64_t word_from_end(std::string_view body, size_t number) {
  return number * kWordBytes <= body.size() ? Fields(body.substr(body.size() - number * kWordBytes)).u64() : 0;
}

void parse_readings(Fields& fields, uint64_t format, std::vector<SampleRecord::Reading>& readings) {
  const bool is_group = (format & PERF_FORMAT_GROUP) != 0;
  const uint64_t first = fields.u64();
  fields.words(count_of(format, PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
  for (uint64_t left = is_group ? first : 1; left > 0 && !fields.failed(); --left) {
    const uint64_t total = is_group ? fields.u64() : first;
    if ((format & PERF_FORMAT_ID) != 0) readings.push_back({fields.u64(), total});
    fields.u64_if(format & PERF_FORMAT_LOST);
  }
}

// Passes over all that lies between the call chain and the cgroup.
void skip_details(Fields& fields, const Event& event) {
  const uint64_t type = event.sample_type;
  if ((type & PERF_SAMPLE_RAW) != 0) fields.bytes(fields.u32());
  if ((type & PERF_SAMPLE_BRANCH_STACK) != 0) {
    const uint64_t branches = fields.u64();
    fields.u64_if(event.branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX);
    fields.words(branches, (event.branch_sample_type & kBranchCounters) != 0 ? 4 : 3);
  }
  if (fields.u64_if(type & PERF_SAMPLE_REGS_USER) != 0) fields.words(event.user_registers);
  if (const uint64_t stack_bytes = fields.u64_if(type & PERF_SAMPLE_STACK_USER); stack_bytes != 0) {
    fields.bytes(stack_bytes);
    fields.u64();
  }
  fields.u64_if(type & (PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT));
  fields.words(count_of(type, PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_TRANSACTION));
  if (fields.u64_if(type & PERF_SAMPLE_REGS_INTR) != 0) fields.words(event.interrupt_registers);
  fields.u64_if(type & PERF_SAMPLE_PHYS_ADDR);
}

}  // namespace

Status Events::add(std::string_view attributes, std::string_view ids, const Limits& limits) {
  if (events_.size() >= limits.max_sample_types) {
    return over_limit("the number of events", limits.max_sample_types, "max_sample_types");
  }
  if (by_id_.size() + ids.size() / kWordBytes > kMaxIds) {
    return fail(Fault::kTooLarge, fmt::format("the events have more than {} ids", kMaxIds));
  }
  const auto index = static_cast<uint32_t>(events_.size());
  for (Fields fields(ids); fields.remaining() >= kWordBytes;) by_id_[fields.u64()] = index;
  events_.push_back(event_from(attributes));
  return {};
}

std::optional<uint32_t> Events::with_id(uint64_t id) const {
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? std::nullopt : std::optional(found->second);
}

void Events::rename(uint64_t id, std::string_view name) {
  if (const auto event = with_id(id); event && !name.empty()) events_[*event].name = name;
}

void Events::take_names(std::string_view description) {
  Fields fields(description);
  const uint32_t count = fields.u32();
  const uint32_t attribute_bytes = fields.u32();
  for (uint32_t i = 0; i < count && !fields.failed(); ++i) {
    fields.bytes(attribute_bytes);
    const uint32_t id_count = fields.u32();
    const std::string_view name = fields.text(fields.u32());
    const uint32_t event = with_id(word_at(fields.words(id_count), 0)).value_or(i);
    if (!fields.failed() && event < events_.size() && !name.empty()) events_[event].name = name;
  }
}

// perf makes all events agree on where the id is.
std::optional<uint32_t> Events::event_of_sample(std::string_view body) const {
  if (events_.empty()) return {};
  const uint64_t type = events_[0].sample_type;
  if (events_.size() == 1 || (type & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID)) == 0) return 0;
  constexpr uint64_t kBefore = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR;
  const uint64_t id = word_at(body, (type & PERF_SAMPLE_IDENTIFIER) != 0 ? 0 : count_of(type, kBefore));
  return id == 0 ? 0 : with_id(id);
}

// Events whose other records end in different fields have an identifier last. It is 0 in what perf itself writes.
const Event& Events::event_of_other(std::string_view body) const {
  if (events_.size() == 1 || (events_[0].sample_type & PERF_SAMPLE_IDENTIFIER) == 0) return events_[0];
  return events_[with_id(word_from_end(body, 1)).value_or(0)];
}

uint64_t Events::time_of(const Record& record) const {
  if (events_.empty()) return 0;
  if (record.type == PERF_RECORD_SAMPLE) {
    const uint64_t type = events_[event_of_sample(record.body).value_or(0)].sample_type;
    if ((type & PERF_SAMPLE_TIME) == 0) return 0;
    return word_at(record.body, count_of(type, PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID));
  }
  const Event& event = event_of_other(record.body);
  if (!event.stamps_all_records || (event.sample_type & PERF_SAMPLE_TIME) == 0) return 0;
  return word_from_end(record.body, 1 + count_of(event.sample_type, kAfterTime));
}

std::optional<Task> Events::task_of(const Record& record) const {
  if (events_.empty()) return {};
  const Event& event = event_of_other(record.body);
  if (!event.stamps_all_records || (event.sample_type & PERF_SAMPLE_TID) == 0) return {};
  const uint64_t both = word_from_end(record.body, 1 + count_of(event.sample_type, PERF_SAMPLE_TIME | kAfterTime));
  return Task{static_cast<uint32_t>(both), static_cast<uint32_t>(both >> 32)};
}

bool Events::parse(const Record& record, SampleRecord& sample) const {
  const std::optional<uint32_t> index = event_of_sample(record.body);
  if (!index) return false;
  const Event& event = events_[*index];
  const uint64_t type = event.sample_type;
  Fields fields(record.body);
  sample.event = *index;
  sample.mode = record.misc & PERF_RECORD_MISC_CPUMODE_MASK;
  fields.u64_if(type & PERF_SAMPLE_IDENTIFIER);
  sample.address = fields.u64_if(type & PERF_SAMPLE_IP);
  sample.pid = (type & PERF_SAMPLE_TID) != 0 ? fields.u32() : UINT32_MAX;
  sample.tid = (type & PERF_SAMPLE_TID) != 0 ? fields.u32() : UINT32_MAX;
  sample.time = fields.u64_if(type & PERF_SAMPLE_TIME);
  fields.words(count_of(type, PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU));
  sample.period = (type & PERF_SAMPLE_PERIOD) != 0 ? fields.u64() : event.period;
  sample.readings.clear();
  if ((type & PERF_SAMPLE_READ) != 0) parse_readings(fields, event.read_format, sample.readings);
  sample.chain = fields.words(fields.u64_if(type & PERF_SAMPLE_CALLCHAIN));
  if ((type & PERF_SAMPLE_CGROUP) != 0) skip_details(fields, event);
  sample.cgroup = fields.u64_if(type & PERF_SAMPLE_CGROUP);
  return !fields.failed();
}

}  // namespace ingle::perf
