#include "formats/perf/machine.h"

#include <fmt/core.h>

#include <algorithm>

namespace ingle::perf {
namespace {

constexpr size_t kKeptExits = 4096;
constexpr size_t kKeptCgroups = 100'000;
constexpr size_t kLongestName = 255;  // Linux allows 15, and simpleperf puts an app's whole name there.

// As perf has it.
std::string made_up_name(uint32_t tid) { return tid == 0 ? "swapper" : fmt::format(":{}", static_cast<int32_t>(tid)); }

}  // namespace

AddressSpace::AddressSpace(const AddressSpace& other) : pieces_(other.pieces_), all_pieces_(other.all_pieces_) {
  all_pieces_ += pieces_.size();
}

void AddressSpace::add(std::shared_ptr<const Region> region) {
  const uint64_t start = region->start;
  const uint64_t end = start + std::min(region->size, UINT64_MAX - start);
  if (start == end) return;
  last_found_ = nullptr;
  all_pieces_ -= pieces_.size();
  auto next = pieces_.upper_bound(start);
  if (next != pieces_.end() && next->second.start < start) pieces_.emplace(start, next->second);
  while (next != pieces_.end() && next->first <= end) next = pieces_.erase(next);
  if (next != pieces_.end()) next->second.start = std::max(next->second.start, end);
  pieces_.emplace_hint(next, end, Piece{start, std::move(region)});
  all_pieces_ += pieces_.size();
}

const Region* AddressSpace::find(uint64_t address) const {
  if (last_found_ == nullptr || address < last_found_->second.start || address >= last_found_->first) {
    const auto next = pieces_.upper_bound(address);
    if (next == pieces_.end() || next->second.start > address) return nullptr;
    last_found_ = &*next;
  }
  return last_found_->second.region.get();
}

const Region* Process::find(uint64_t address) const {
  const Region* region = space ? space->find(address) : nullptr;
  return region == nullptr && before_exec ? before_exec->find(address) : region;
}

Thread& Machine::thread(Task task) {
  const auto known = threads_.find(task.tid);
  if (known != threads_.end() && known->second.process->pid == task.pid) return known->second;
  remove_thread(task.tid);
  std::shared_ptr<Process>& process = processes_[task.pid];
  if (!process) process = std::make_shared<Process>(Process{.pid = task.pid, .name = made_up_name(task.pid)});
  return add_thread(task.tid, made_up_name(task.tid), process);
}

const Process* Machine::process(uint32_t pid) const {
  const auto known = processes_.find(pid);
  return known == processes_.end() ? nullptr : known->second.get();
}

std::string_view Machine::cgroup(uint64_t id) const {
  const auto known = cgroups_.find(id);
  return known == cgroups_.end() ? std::string_view() : known->second;
}

Thread& Machine::fork(Task parent, Task child, uint64_t time) {
  const Thread origin = thread(parent);
  remove_thread(child.tid);
  std::shared_ptr<Process> process = origin.process;
  if (child.pid != parent.pid) {
    process = std::make_shared<Process>(Process{.pid = child.pid,
                                                .parent = parent.pid,
                                                .name = origin.name,
                                                .existed = time == 0,
                                                .space = time == 0 ? nullptr : origin.process->space,
                                                .cgroup = origin.process->cgroup});
  }
  processes_[child.pid] = process;
  return add_thread(child.tid, origin.name, std::move(process));
}

void Machine::rename(Task task, std::string_view name, bool is_exec) {
  Thread& named = thread(task);
  named.name = name.substr(0, kLongestName);
  Process& process = *named.process;
  if (task.tid == task.pid) process.name = named.name;
  if (!is_exec) return;
  named.exit_number = 0;  // Another thread that calls exec takes the number of the main one, which has exited.
  process.before_exec = std::exchange(process.space, nullptr);
}

void Machine::exit(Task task) {
  thread(task).exit_number = ++exits_;
  exited_.push_back(task.tid);
  if (exited_.size() <= kKeptExits) return;
  const auto oldest = threads_.find(exited_.front());
  if (oldest != threads_.end() && oldest->second.exit_number == exits_ - kKeptExits) remove_thread(oldest->first);
  exited_.pop_front();
}

void Machine::map(Task task, Region region) {
  std::shared_ptr<AddressSpace>& space = thread(task).process->space;
  if (!space) space = std::make_shared<AddressSpace>(pieces_);
  if (space.use_count() > 1) {
    copies_ += space->size();
    space = std::make_shared<AddressSpace>(*space);
  }
  space->add(numbered(std::move(region)));
}

void Machine::map_in_kernel(Region region) { kernel_.add(numbered(std::move(region))); }

// No record tells of a cgroup's end. Ids rise, so the oldest after the first thousand, of the system, make way.
void Machine::name_cgroup(uint64_t id, std::string_view path) {
  cgroups_[id] = path;
  if (cgroups_.size() <= kKeptCgroups) return;
  cgroups_.erase(std::next(cgroups_.begin(), kKeptCgroups / 100), std::next(cgroups_.begin(), kKeptCgroups / 10));
}

Status Machine::check_limits() const {
  if (threads_.size() > kMaxThreads) {
    return fail(Fault::kTooLarge, fmt::format("more than {} threads are alive at once", kMaxThreads));
  }
  if (pieces_ > kMaxMappings) {
    return fail(Fault::kTooLarge, fmt::format("the processes have more than {} mappings at once", kMaxMappings));
  }
  return copies_ <= max_copies_ ? Status()
                                : over_limit("the number of inherited mappings", max_copies_, "max_profile_frames");
}

Thread& Machine::add_thread(uint32_t tid, std::string name, std::shared_ptr<Process> process) {
  ++process->threads;
  return threads_[tid] = {std::move(name), std::move(process), tid};
}

void Machine::remove_thread(uint32_t tid) {
  const auto known = threads_.find(tid);
  if (known == threads_.end()) return;
  Process& owner = *known->second.process;
  if (--owner.threads == 0 && process(owner.pid) == &owner) processes_.erase(owner.pid);
  threads_.erase(known);
}

std::shared_ptr<const Region> Machine::numbered(Region region) {
  region.serial = ++regions_;
  return std::make_shared<const Region>(std::move(region));
}

}  // namespace ingle::perf
