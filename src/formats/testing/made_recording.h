// Writes what perf writes to a pipe, for cases that a real recording cannot be made to have.
#pragma once

#include <linux/perf_event.h>

#include <cstdint>
#include <string>
#include <vector>

#include "formats/perf/machine.h"

namespace ingle::testing {

// As 64-bit words.
std::string words_of(const std::vector<uint64_t>& numbers);

// It has one event, cpu-clock. Records are appended, and stamped with the time that was last set.
class MadeRecording {
 public:
  static constexpr uint64_t kPeriod = 1000;

  // Samples have an address, a thread, a time, a call chain and a cgroup, and the fields of `more.sample_type`.
  explicit MadeRecording(perf_event_attr more = {});

  MadeRecording& at(uint64_t time);

  // `chain` is of user space, leaf first. `details` lie between it and the cgroup.
  MadeRecording& sample(perf::Task task, const std::vector<uint64_t>& chain, uint64_t cgroup = 0,
                        const std::string& details = "");
  // `chain` has its own markers.
  MadeRecording& kernel_sample(perf::Task task, uint64_t address, const std::vector<uint64_t>& chain);

  MadeRecording& map(uint32_t pid, const std::string& file, uint64_t start, uint64_t size, uint64_t offset = 0,
                     uint16_t mode = PERF_RECORD_MISC_USER);
  MadeRecording& name(perf::Task task, const std::string& name);
  MadeRecording& exec(uint32_t pid, const std::string& name);
  MadeRecording& fork(perf::Task parent, perf::Task child);
  // A process that is older than the recording.
  MadeRecording& existing(uint32_t parent, uint32_t pid, const std::string& name);
  MadeRecording& exit(perf::Task task);
  MadeRecording& runs(perf::Task task);
  MadeRecording& waits(perf::Task task);
  MadeRecording& cgroup(uint64_t id, const std::string& path);
  MadeRecording& end_round();

  // The kernel's records other than samples get the thread and the time at their end.
  MadeRecording& record(uint32_t type, uint16_t misc, std::string body);

  const std::string& bytes() const { return bytes_; }
  std::string records() const { return bytes_.substr(16); }

 private:
  MadeRecording& turn(perf::Task task, uint16_t misc);

  std::string bytes_;
  uint64_t time_ = 0;
};

}  // namespace ingle::testing
