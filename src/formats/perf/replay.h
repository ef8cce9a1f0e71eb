// Plays the kernel's records, which must come in the order of their times, and finds the code behind each sample.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "formats/perf/events.h"
#include "formats/perf/machine.h"

namespace ingle::perf {

// The names of mappings that have no file to be found by. The kernel's offsets count from its symbol _text, or from
// the one that follows the name. A JIT's are addresses.
inline constexpr std::string_view kKernelFile = "[kernel.kallsyms]";
inline constexpr std::string_view kJitFileStart = "/tmp/perf-";
inline constexpr std::string_view kJitFileEnd = ".map";

// One level of a stack. A return address is moved back by one, into its call.
struct Site {
  const Region* region = nullptr;
  uint64_t address = 0;  // With no region, 0 stands for callers that are not known.
};

// One sample of one event. It lasts for the call.
struct Hit {
  uint32_t event = 0;
  uint64_t period = 0;
  uint64_t time = 0;
  const Thread* thread = nullptr;
  std::span<const Site> stack;  // Leaf first.
};

// A moment in the life of a thread. Only `--switch-events` records the first two.
enum class Turn : uint8_t { kRuns, kWaits, kExecs, kExits };

class Listener {
 public:
  virtual ~Listener() = default;
  virtual Status on_hit(const Machine& machine, const Hit& hit) = 0;
  // Of a file in user space. It may be told more about the file.
  virtual void on_mapping(const Machine& /*machine*/, uint32_t /*pid*/, Region& /*region*/) {}
  virtual void on_new_process(const Machine& /*machine*/, const Process& /*parent*/, Process& /*child*/) {}
  // The thread and its process are still as they were before.
  virtual Status on_turn(const Machine& /*machine*/, const Thread& /*thread*/, Turn /*turn*/, uint64_t /*time*/) {
    return {};
  }
  // Some records before this time are missing.
  virtual void on_loss(uint64_t /*time*/) {}
};

class Replay {
 public:
  // All three must outlive it.
  Replay(const Events& events, Listener& listener, const Limits& limits)
      : events_(events), listener_(listener), machine_(limits) {}

  // Whether records of this type matter to a profile.
  static bool plays(uint32_t type);

  Status play(const Record& record);

  // Of what was lost or passed over since the last call.
  std::vector<std::string> take_warnings();

 private:
  Status play_sample(const Record& record);
  void resolve(Process& process);
  void add_site(const Process& process, uint16_t mode, uint64_t address, bool is_return);
  void play_mapping(const Record& record, Fields& fields);
  void play_kernel_symbol(Fields& fields);
  Status play_switch(const Record& record);
  Status play_name(const Record& record, Fields& fields);
  Status play_task(const Record& record, Fields& fields);

  const Events& events_;
  Listener& listener_;
  Machine machine_;
  SampleRecord sample_;
  std::vector<Site> stack_;
  std::map<std::pair<uint64_t, uint32_t>, uint64_t> last_readings_;  // By id and, if it is inherited, by thread.

  struct Troubles {
    uint64_t lost_records = 0;
    uint64_t lost_samples = 0;
    uint64_t damaged = 0;
    bool throttled = false;
    bool deferred = false;
  } troubles_;
};

}  // namespace ingle::perf
