// Which service pays for a process.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/result.h"
#include "formats/perf/machine.h"
#include "record/processes.h"

namespace ingle::record {

struct ChargeRule {
  enum Kind { kPid, kName, kCgroup };

  std::string service;
  Kind kind = kName;
  std::string text;  // A name as the kernel cuts it, or a path with no slash at its end.
  uint32_t pid = 0;

  // SERVICE=pid:N, SERVICE=name:NAME or SERVICE=cgroup:/PATH.
  static Result<ChargeRule> parse(std::string_view text);
};

struct ChargePlan {
  std::vector<ChargeRule> rules;
  std::string service;   // Of all the rest.
  uint32_t root = 0;     // The process that is recorded, unless it is the whole machine.
  bool by_unit = false;  // What no rule takes goes to the systemd service that it is in, if any.
  Processes existing;    // perf does not tell the parents of the processes that it attaches to.
};

struct Charge {
  std::string_view service;  // It lasts until the machine changes.
  bool is_parent = false;    // The recorded process, or the first of its line that a rule names.
};

// The nearest ancestor that a rule names decides, even after it has ended. Then comes the longest cgroup that a rule
// names, then the systemd service, and last the plan's own service.
class Charger {
 public:
  explicit Charger(ChargePlan plan) : plan_(std::move(plan)) {}

  const ChargePlan& plan() const { return plan_; }

  void on_fork(const perf::Machine& machine, const perf::Process& parent, perf::Process& child);
  Charge charge(const perf::Machine& machine, const perf::Process& process);

 private:
  // These give the position of a rule, or kNone.
  static constexpr int kNone = -1;
  int own_rule(uint32_t pid, std::string_view name, bool existed) const;
  int inherited_rule(const perf::Machine& machine, const perf::Process& process);
  int rule_of_cgroup(std::string_view path) const;

  ChargePlan plan_;
  std::unordered_map<uint32_t, int> inherited_;  // Of processes that are older than the recording.
};

}  // namespace ingle::record
