// What the search for changes is told of one service, and how it reads its stacks.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "base/result.h"
#include "profile/profile.h"

namespace ingle::changes {

// Processes with the same number in one of these are one process that was restarted, or ran on one machine.
struct Lineage {
  uint64_t process = 0;  // Of its labels, without those that name its build.
  uint64_t host = 0;
};

// The profiles of one process and build that start in one hour.
struct Presence {
  uint32_t process = 0;  // An index into ServiceFacts::processes.
  uint32_t build = 0;    // An index into ServiceFacts::builds.
  TimeRange time;        // From the start of the first to the end of the last.
  double seconds = 0;    // That were measured.
  double requests = -1;  // Served in those seconds. Negative if that is not known.

  Nanos hour() const { return round_down(time.from, kHour); }
};

struct ServiceFacts {
  SampleType type;
  double period = 0;  // What one sample is said to stand for, in the type's unit, or 0.
  std::string build_label;
  std::vector<std::string> builds;  // There is at least one.
  std::vector<Lineage> processes;
  std::vector<Presence> presences;
  std::map<Nanos, double> levels;  // By hour, as a timeline has them.
};

// Some of the stacks of one hour and build. A gauge's values are multiplied by the seconds that they stand for.
struct StackBatch {
  const CallTree& tree;
  uint64_t tree_id = 0;  // Trees with the same id only grow.
  std::span<const NodeId> nodes;
  std::span<const double> values;
  Nanos hour = 0;
  uint32_t build = 0;
  uint32_t process = 0;  // Only if processes were asked for.
};

class StackSource {
 public:
  using Take = std::function<Status(const StackBatch&)>;

  virtual ~StackSource() = default;

  // Gives every stack of the profiles that start in those hours, once and in any order.
  virtual Status read(TimeRange hours, bool by_process, const Take& take) = 0;

  // Fails if the search has taken too long, or may not have that much memory.
  virtual Status allow(uint64_t bytes) = 0;
};

}  // namespace ingle::changes
