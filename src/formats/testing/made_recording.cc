#include "formats/testing/made_recording.h"

namespace ingle::testing {
namespace {

constexpr uint32_t kAttributesRecord = 64;
constexpr uint32_t kEndOfRoundRecord = 68;

uint64_t pair_of(uint32_t first, uint32_t second) { return first | uint64_t{second} << 32; }

std::string padded(const std::string& text) { return text + std::string(8 - text.size() % 8, '\0'); }

}  // namespace

std::string words_of(const std::vector<uint64_t>& numbers) {
  return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(uint64_t)};
}

MadeRecording::MadeRecording(perf_event_attr more) : bytes_("PERFILE2" + words_of({16})) {
  more.type = PERF_TYPE_SOFTWARE;
  more.size = sizeof more;
  more.config = PERF_COUNT_SW_CPU_CLOCK;
  more.sample_period = kPeriod;
  more.sample_type |= PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_CGROUP;
  more.sample_id_all = 1;
  record(kAttributesRecord, 0, std::string(reinterpret_cast<const char*>(&more), sizeof more) + words_of({1}));
}

MadeRecording& MadeRecording::at(uint64_t time) {
  time_ = time;
  return *this;
}

MadeRecording& MadeRecording::sample(perf::Task task, const std::vector<uint64_t>& chain, uint64_t cgroup,
                                     const std::string& details) {
  const std::string start =
      words_of({chain[0], pair_of(task.pid, task.tid), time_, chain.size() + 1, PERF_CONTEXT_USER});
  return record(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, start + words_of(chain) + details + words_of({cgroup}));
}

MadeRecording& MadeRecording::kernel_sample(perf::Task task, uint64_t address, const std::vector<uint64_t>& chain) {
  const std::string start = words_of({address, pair_of(task.pid, task.tid), time_, chain.size()});
  return record(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_KERNEL, start + words_of(chain) + words_of({0}));
}

MadeRecording& MadeRecording::map(uint32_t pid, const std::string& file, uint64_t start, uint64_t size, uint64_t offset,
                                  uint16_t mode) {
  return record(PERF_RECORD_MMAP, mode, words_of({pair_of(pid, pid), start, size, offset}) + padded(file));
}

MadeRecording& MadeRecording::name(perf::Task task, const std::string& name) {
  return record(PERF_RECORD_COMM, 0, words_of({pair_of(task.pid, task.tid)}) + padded(name));
}

MadeRecording& MadeRecording::exec(uint32_t pid, const std::string& name) {
  return record(PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC, words_of({pair_of(pid, pid)}) + padded(name));
}

MadeRecording& MadeRecording::fork(perf::Task parent, perf::Task child) {
  return record(PERF_RECORD_FORK, 0, words_of({pair_of(child.pid, parent.pid), pair_of(child.tid, parent.tid), time_}));
}

MadeRecording& MadeRecording::existing(uint32_t parent, uint32_t pid, const std::string& name) {
  record(PERF_RECORD_FORK, PERF_RECORD_MISC_FORK_EXEC, words_of({pair_of(pid, parent), pair_of(pid, parent), 0}));
  return this->name({pid, pid}, name);
}

MadeRecording& MadeRecording::exit(perf::Task task) {
  return record(PERF_RECORD_EXIT, 0, words_of({pair_of(task.pid, 0), pair_of(task.tid, 0), time_}));
}

MadeRecording& MadeRecording::runs(perf::Task task) { return turn(task, 0); }

MadeRecording& MadeRecording::waits(perf::Task task) { return turn(task, PERF_RECORD_MISC_SWITCH_OUT); }

// It has no body but the thread and the time.
MadeRecording& MadeRecording::turn(perf::Task task, uint16_t misc) {
  bytes_ +=
      words_of({PERF_RECORD_SWITCH | uint64_t{misc} << 32 | uint64_t{24} << 48, pair_of(task.pid, task.tid), time_});
  return *this;
}

MadeRecording& MadeRecording::cgroup(uint64_t id, const std::string& path) {
  return record(PERF_RECORD_CGROUP, 0, words_of({id}) + padded(path));
}

MadeRecording& MadeRecording::end_round() { return record(kEndOfRoundRecord, 0, ""); }

MadeRecording& MadeRecording::record(uint32_t type, uint16_t misc, std::string body) {
  if (type != PERF_RECORD_SAMPLE && type < kAttributesRecord) body += words_of({0, time_});
  bytes_ += words_of({type | uint64_t{misc} << 32 | (body.size() + 8) << 48}) + body;
  return *this;
}

}  // namespace ingle::testing
