// What a recording counts. Each event's attributes say which fields its samples have.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/limits.h"
#include "formats/perf/fields.h"
#include "formats/perf/machine.h"

namespace ingle::perf {

struct Event {
  std::string name;  // As perf spells it: "cycles:u".
  uint64_t sample_type = 0;
  uint64_t read_format = 0;
  uint64_t branch_sample_type = 0;
  uint64_t period = 1;  // Of a sample that does not state its own.
  int user_registers = 0;
  int interrupt_registers = 0;
  bool is_clock = false;  // Its periods are nanoseconds.
  bool has_fixed_period = false;
  bool inherited = false;
  bool stamps_all_records = false;
};

// The fields of a sample that matter to a profile. Those that it lacks are zero, or empty.
struct SampleRecord {
  uint32_t event = 0;
  uint16_t mode = 0;  // PERF_RECORD_MISC_KERNEL and so on.
  uint32_t pid = UINT32_MAX;
  uint32_t tid = UINT32_MAX;
  uint64_t address = 0;
  uint64_t time = 0;
  uint64_t period = 0;
  uint64_t cgroup = 0;
  std::string_view chain;  // 64-bit addresses from the leaf up, and markers of context.

  struct Reading {
    uint64_t id = 0;
    uint64_t total = 0;
  };
  std::vector<Reading> readings;  // Of the counters that were read with the sample, as by `-e '{a,b}:S'`.
};

class Events {
 public:
  // `attributes` is a perf_event_attr of any version, and `ids` are 64-bit numbers.
  Status add(std::string_view attributes, std::string_view ids, const Limits& limits);

  const std::vector<Event>& all() const { return events_; }
  std::optional<uint32_t> with_id(uint64_t id) const;

  void rename(uint64_t id, std::string_view name);
  // From the feature HEADER_EVENT_DESC. Damage leaves the names that the attributes imply.
  void take_names(std::string_view description);

  // Zero if the record has none.
  uint64_t time_of(const Record& record) const;
  // The thread that ran when a record other than a sample was written, if it says.
  std::optional<Task> task_of(const Record& record) const;

  // False if the sample is of no known event, or too short for its fields.
  bool parse(const Record& record, SampleRecord& sample) const;

 private:
  std::optional<uint32_t> event_of_sample(std::string_view body) const;
  const Event& event_of_other(std::string_view body) const;

  std::vector<Event> events_;
  std::unordered_map<uint64_t, uint32_t> by_id_;
};

}  // namespace ingle::perf
