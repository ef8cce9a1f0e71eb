#include "formats/perf/replay.h"

#include <fmt/core.h>
#include <linux/perf_event.h>

#include <algorithm>
#include <array>

#include "base/hex.h"

namespace ingle::perf {
namespace {

constexpr uint64_t kDeferredContext = -uint64_t{640};  // PERF_CONTEXT_USER_DEFERRED, since Linux 6.19.
constexpr uint16_t kFilteredOut = 1U << 15;            // Marks samples that a filter dropped on purpose.
constexpr size_t kBuildIdBytes = 20;

uint16_t mode_of_context(uint64_t marker) {
  switch (marker) {
    case PERF_CONTEXT_KERNEL:
      return PERF_RECORD_MISC_KERNEL;
    case PERF_CONTEXT_USER:
      return PERF_RECORD_MISC_USER;
    case PERF_CONTEXT_GUEST_KERNEL:
      return PERF_RECORD_MISC_GUEST_KERNEL;
    case PERF_CONTEXT_GUEST_USER:
      return PERF_RECORD_MISC_GUEST_USER;
    default:
      return PERF_RECORD_MISC_HYPERVISOR;
  }
}

bool is_anonymous(std::string_view file) {
  constexpr auto kStarts = std::to_array<std::string_view>(
      {"//anon", "/dev/zero", "/anon_hugepage", "/SYSV", "/memfd:", "[anon", "[heap]", "[stack"});
  return std::any_of(kStarts.begin(), kStarts.end(), [&](std::string_view start) { return file.starts_with(start); });
}

// The record of the kernel itself has the address of a symbol in place of an offset, and that symbol after its name.
Region in_kernel(Region region) {
  const uint64_t base = std::exchange(region.offset, 0);
  if (!region.file.starts_with(kKernelFile)) return region;
  if (region.file.substr(kKernelFile.size()) == "_text") region.file = kKernelFile;
  if (base > region.start && base - region.start < region.size) {
    region.size -= base - region.start;
    region.start = base;
  }
  return region;
}

void add_saturating(uint64_t& sum, uint64_t more) { sum += std::min(more, UINT64_MAX - sum); }

}  // namespace

bool Replay::plays(uint32_t type) {
  constexpr auto kPlayed = std::to_array<uint32_t>({PERF_RECORD_SAMPLE, PERF_RECORD_SWITCH, PERF_RECORD_MMAP2,
                                                    PERF_RECORD_MMAP, PERF_RECORD_COMM, PERF_RECORD_FORK,
                                                    PERF_RECORD_EXIT, PERF_RECORD_LOST, PERF_RECORD_LOST_SAMPLES,
                                                    PERF_RECORD_THROTTLE, PERF_RECORD_KSYMBOL, PERF_RECORD_CGROUP});
  return std::find(kPlayed.begin(), kPlayed.end(), type) != kPlayed.end();
}

Status Replay::play(const Record& record) {
  Fields fields(record.body);
  switch (record.type) {
    case PERF_RECORD_SAMPLE:
      INGLE_TRY(play_sample(record));
      break;
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
      play_mapping(record, fields);
      break;
    case PERF_RECORD_SWITCH:
      INGLE_TRY(play_switch(record));
      break;
    case PERF_RECORD_COMM:
      INGLE_TRY(play_name(record, fields));
      break;
    case PERF_RECORD_KSYMBOL:
      play_kernel_symbol(fields);
      break;
    case PERF_RECORD_CGROUP: {
      const uint64_t id = fields.u64();
      machine_.name_cgroup(id, fields.last_text());
      break;
    }
    case PERF_RECORD_LOST:
      fields.u64();
      add_saturating(troubles_.lost_records, fields.u64());
      listener_.on_loss(events_.time_of(record));
      break;
    case PERF_RECORD_LOST_SAMPLES:
      if ((record.misc & kFilteredOut) == 0) add_saturating(troubles_.lost_samples, fields.u64());
      break;
    case PERF_RECORD_THROTTLE:
      troubles_.throttled = true;
      break;
    default:
      INGLE_TRY(play_task(record, fields));
  }
  if (fields.failed()) ++troubles_.damaged;
  return machine_.check_limits();
}

std::vector<std::string> Replay::take_warnings() {
  const Troubles troubles = std::exchange(troubles_, {});
  std::vector<std::string> warnings;
  // Newer versions of perf tell of the same loss in both ways.
  if (const uint64_t lost = std::max(troubles.lost_records, troubles.lost_samples); lost != 0) {
    warnings.push_back(fmt::format("perf lost {} samples while it recorded", lost));
  }
  if (troubles.throttled) {
    warnings.emplace_back("the kernel held the sampling back, so totals are too low; record at a lower frequency");
  }
  if (troubles.damaged != 0) {
    warnings.push_back(fmt::format("skipped {} of its records, as too short or of no known event", troubles.damaged));
  }
  if (troubles.deferred) {
    warnings.emplace_back(
        "deferred call chains are not read, so stacks lack their callers in user space; record "
        "with `--call-graph fp`, or give the output of `perf script`");
  }
  return warnings;
}

Status Replay::play_sample(const Record& record) {
  if (!events_.parse(record, sample_)) {
    ++troubles_.damaged;
    return {};
  }
  const Thread& thread = machine_.thread({sample_.pid, sample_.tid});
  thread.process->cgroup = sample_.cgroup;
  resolve(*thread.process);
  Hit hit{sample_.event, sample_.period, sample_.time, &thread, stack_};
  if (sample_.readings.empty()) return listener_.on_hit(machine_, hit);

  // Each counter that has risen since its last reading has a sample of that size.
  const uint32_t owner = events_.all()[sample_.event].inherited ? sample_.tid : 0;
  for (const SampleRecord::Reading& reading : sample_.readings) {
    const std::optional<uint32_t> event = events_.with_id(reading.id);
    if (!event) continue;
    const uint64_t before = std::exchange(last_readings_[{reading.id, owner}], reading.total);
    hit.event = *event;
    hit.period = reading.total >= before ? reading.total - before : reading.total;
    if (hit.period != 0) INGLE_TRY(listener_.on_hit(machine_, hit));
  }
  return {};
}

// The leaf is the sample's own address. Where the chain starts in the same mode, it starts there or, after a precise
// event, a little later.
void Replay::resolve(Process& process) {
  stack_.clear();
  if (sample_.mode == PERF_RECORD_MISC_USER) process.before_exec.reset();
  bool leaf_comes_again = sample_.address != 0;
  if (leaf_comes_again) add_site(process, sample_.mode, sample_.address, false);
  uint16_t mode = sample_.mode;
  bool is_return = false;
  for (Fields chain(sample_.chain); !chain.at_end();) {
    const uint64_t address = chain.u64();
    if (address == kDeferredContext) {
      troubles_.deferred = true;
      return;
    }
    if (address >= PERF_CONTEXT_MAX) {
      mode = mode_of_context(address);
      is_return = false;
      continue;
    }
    const bool is_leaf = std::exchange(leaf_comes_again, false) && mode == sample_.mode;
    if (!is_leaf && address != 0) add_site(process, mode, address, is_return);
    is_return = true;
  }
}

void Replay::add_site(const Process& process, uint16_t mode, uint64_t address, bool is_return) {
  if (is_return) --address;
  const Region* region = nullptr;
  if (mode == PERF_RECORD_MISC_USER || mode == PERF_RECORD_MISC_CPUMODE_UNKNOWN) region = process.find(address);
  if (mode == PERF_RECORD_MISC_KERNEL) region = machine_.kernel().find(address);
  if (region != nullptr || !is_return) {
    stack_.push_back({region, address});
  } else if (stack_.empty() || stack_.back().address != 0) {
    stack_.emplace_back();  // Without frame pointers, the rest of a chain is whatever lay on the stack.
  }
}

void Replay::play_mapping(const Record& record, Fields& fields) {
  const Task task{fields.u32(), fields.u32()};
  Region region{.start = fields.u64(), .size = fields.u64(), .offset = fields.u64()};
  if (record.type == PERF_RECORD_MMAP2) {
    const size_t size = fields.u32() & 0xFF;
    const std::string_view identity = fields.bytes(kBuildIdBytes);
    if ((record.misc & PERF_RECORD_MISC_MMAP_BUILD_ID) != 0) {
      region.build_id = to_hex(identity.substr(0, size));
    } else if (!fields.failed()) {
      region.inode = Fields(identity.substr(4)).u64();  // After the two numbers of its device.
    }
    fields.u64();  // Protection and flags.
  }
  region.file = fields.last_text();
  if (fields.failed() || (record.misc & PERF_RECORD_MISC_MMAP_DATA) != 0) return;
  const uint16_t mode = record.misc & PERF_RECORD_MISC_CPUMODE_MASK;
  if (mode == PERF_RECORD_MISC_KERNEL) return machine_.map_in_kernel(in_kernel(std::move(region)));
  if (mode == PERF_RECORD_MISC_GUEST_KERNEL || mode == PERF_RECORD_MISC_GUEST_USER) return;
  if (region.file == "[vdso]") region.offset = 0;
  if (region.build_id.empty() && is_anonymous(region.file)) {
    region.file = fmt::format("{}{}{}", kJitFileStart, task.pid, kJitFileEnd);
    region.has_file = false;
  }
  if (region.has_file) listener_.on_mapping(machine_, task.pid, region);
  machine_.map(task, std::move(region));
}

void Replay::play_kernel_symbol(Fields& fields) {
  Region region{.start = fields.u64(), .size = fields.u32()};
  region.file = fields.u16() == PERF_RECORD_KSYMBOL_TYPE_BPF ? "[bpf]" : "[kernel]";
  const bool is_gone = (fields.u16() & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER) != 0;
  region.symbol = fields.last_text();
  if (!fields.failed() && !is_gone) machine_.map_in_kernel(std::move(region));
}

Status Replay::play_switch(const Record& record) {
  const std::optional<Task> task = events_.task_of(record);
  if (!task) return {};
  const Turn turn = (record.misc & PERF_RECORD_MISC_SWITCH_OUT) != 0 ? Turn::kWaits : Turn::kRuns;
  return listener_.on_turn(machine_, machine_.thread(*task), turn, events_.time_of(record));
}

Status Replay::play_name(const Record& record, Fields& fields) {
  const Task task{fields.u32(), fields.u32()};
  const std::string_view name = fields.last_text();
  if (fields.failed()) return {};
  const bool is_exec = (record.misc & PERF_RECORD_MISC_COMM_EXEC) != 0;
  if (is_exec) INGLE_TRY(listener_.on_turn(machine_, machine_.thread(task), Turn::kExecs, events_.time_of(record)));
  machine_.rename(task, name, is_exec);
  return {};
}

Status Replay::play_task(const Record& record, Fields& fields) {
  Task task;
  Task parent;
  for (uint32_t* number : {&task.pid, &parent.pid, &task.tid, &parent.tid}) *number = fields.u32();
  const uint64_t time = fields.u64();
  if (fields.failed()) return {};
  if (record.type == PERF_RECORD_EXIT) {
    INGLE_TRY(listener_.on_turn(machine_, machine_.thread(task), Turn::kExits, time));
    machine_.exit(task);
    return {};
  }
  const std::shared_ptr<const Process> origin = machine_.thread(parent).process;
  const bool existed = (record.misc & PERF_RECORD_MISC_FORK_EXEC) != 0;
  Process& child = *machine_.fork(parent, task, existed ? 0 : time).process;
  if (task.pid != parent.pid && !child.existed) listener_.on_new_process(machine_, *origin, child);
  return {};
}

}  // namespace ingle::perf
