// The recorded machine as it is at one moment: its threads, its processes, and the code that they have mapped.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>

#include "base/limits.h"

namespace ingle::perf {

// Alive at one time.
inline constexpr size_t kMaxThreads = 1'000'000;
inline constexpr size_t kMaxMappings = 2'000'000;

// Code as one record mapped it.
struct Region {
  std::string file;
  std::string build_id;  // In hexadecimal, if the record has it.
  std::string symbol;    // Of a BPF program or other code that the kernel made.
  uint64_t start = 0;
  uint64_t size = 0;
  uint64_t offset = 0;   // Of `start` within the file.
  bool has_file = true;  // Otherwise it is a JIT's, whose frames go by address.
  uint64_t inode = 0;    // Of a file whose record has no build id.
  uint64_t serial = 0;   // Tells it from every other region of the machine.
};

// A later region hides the parts of earlier ones that it overlaps.
class AddressSpace {
 public:
  // `pieces` counts those of all the spaces of a machine.
  explicit AddressSpace(size_t& pieces) : all_pieces_(pieces) {}
  AddressSpace(const AddressSpace& other);
  AddressSpace& operator=(const AddressSpace&) = delete;
  ~AddressSpace() { all_pieces_ -= pieces_.size(); }

  void add(std::shared_ptr<const Region> region);
  // Null if nothing is mapped there.
  const Region* find(uint64_t address) const;
  size_t size() const { return pieces_.size(); }

 private:
  struct Piece {
    uint64_t start = 0;
    std::shared_ptr<const Region> region;
  };
  using Pieces = std::map<uint64_t, Piece>;  // By their ends.

  Pieces pieces_;
  size_t& all_pieces_;
  mutable const Pieces::value_type* last_found_ = nullptr;
};

struct Process {
  uint32_t pid = 0;
  uint32_t parent = 0;
  std::string name;                           // Of its main thread.
  bool existed = true;                        // Before the recording began.
  std::shared_ptr<AddressSpace> space;        // May be null. Shared with relatives until one of them maps more.
  std::shared_ptr<AddressSpace> before_exec;  // The kernel's work in exec still has callers there.
  uint32_t threads = 0;
  uint64_t cgroup = 0;  // Of its last sample, or of its parent's before the fork.
  int mark = -1;        // The listener's to use.

  const Region* find(uint64_t address) const;
};

struct Thread {
  std::string name;
  std::shared_ptr<Process> process;
  uint32_t tid = 0;
  uint64_t exit_number = 0;  // 0 while it lives.
};

struct Task {
  uint32_t pid = 0;
  uint32_t tid = 0;
};

class Machine {
 public:
  explicit Machine(const Limits& limits) : max_copies_(limits.max_profile_frames) {}
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;

  // One that was never announced is made up, and named by its number.
  Thread& thread(Task task);
  // Null if there is none.
  const Process* process(uint32_t pid) const;
  const AddressSpace& kernel() const { return kernel_; }
  // Empty if it is not known.
  std::string_view cgroup(uint64_t id) const;

  // With a `time` of 0, it only tells of a thread that was there before the recording.
  Thread& fork(Task parent, Task child, uint64_t time);
  void rename(Task task, std::string_view name, bool is_exec);
  void exit(Task task);
  void map(Task task, Region region);
  void map_in_kernel(Region region);
  void name_cgroup(uint64_t id, std::string_view path);

  Status check_limits() const;

 private:
  Thread& add_thread(uint32_t tid, std::string name, std::shared_ptr<Process> process);
  void remove_thread(uint32_t tid);
  std::shared_ptr<const Region> numbered(Region region);

  const uint64_t max_copies_;
  uint64_t copies_ = 0;  // Of pieces, from one address space to another.
  size_t pieces_ = 0;
  uint64_t regions_ = 0;
  uint64_t exits_ = 0;
  AddressSpace kernel_{pieces_};
  std::unordered_map<uint32_t, Thread> threads_;
  std::unordered_map<uint32_t, std::shared_ptr<Process>> processes_;
  std::deque<uint32_t> exited_;  // The latest threads, which are kept because samples still follow an exit.
  std::map<uint64_t, std::string> cgroups_;
};

}  // namespace ingle::perf
