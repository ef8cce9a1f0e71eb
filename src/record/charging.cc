#include "record/charging.h"

#include <fmt/core.h>

#include "base/text.h"

namespace ingle::record {
namespace {

constexpr size_t kLongestName = 15;
constexpr int kMostAncestors = 1000;  // A pid that was used again could close a circle.

// The innermost, as "nginx" of /system.slice/nginx.service/workers. All instances of a template are one, and a user's
// own manager is none.
std::string_view systemd_service(std::string_view cgroup) {
  constexpr std::string_view kEnd = ".service";
  std::string_view found;
  for (const std::string_view part : split(cgroup, '/')) {
    if (!part.ends_with(kEnd) || part.starts_with("user@")) continue;
    found = part.substr(0, std::min(part.find('@'), part.size() - kEnd.size()));
  }
  return found;
}

}  // namespace

Result<ChargeRule> ChargeRule::parse(std::string_view text) {
  const size_t equals = text.find('=');
  const size_t colon = text.find(':', equals);
  if (equals != 0 && colon != std::string_view::npos) {
    const std::string service(text.substr(0, equals));
    const std::string_view kind = text.substr(equals + 1, colon - equals - 1);
    std::string_view value = text.substr(colon + 1);
    const int64_t pid = parse_integer(value).value_or(0);
    if (kind == "pid" && pid > 0 && pid <= INT32_MAX) return ChargeRule{service, kPid, "", static_cast<uint32_t>(pid)};
    if (kind == "name" && !value.empty()) return ChargeRule{service, kName, std::string(value.substr(0, kLongestName))};
    if (kind == "cgroup" && value.starts_with('/')) {
      for (const std::string mount : {"/sys/fs/cgroup/unified", "/sys/fs/cgroup"}) {
        if (value == mount || value.starts_with(mount + '/')) value.remove_prefix(mount.size());
      }
      while (value.ends_with('/')) value.remove_suffix(1);
      return ChargeRule{service, kCgroup, std::string(value)};
    }
  }
  return fail(Fault::kUsage,
              fmt::format("{} is not SERVICE=name:NAME, SERVICE=pid:N or SERVICE=cgroup:/PATH", in_quotes(text)));
}

void Charger::on_fork(const perf::Machine& machine, const perf::Process& parent, perf::Process& child) {
  const int own = own_rule(parent.pid, parent.name, parent.existed);
  child.mark = own != kNone ? own : inherited_rule(machine, parent);
}

Charge Charger::charge(const perf::Machine& machine, const perf::Process& process) {
  const bool is_root = process.existed && process.pid == plan_.root;
  const int own = own_rule(process.pid, process.name, process.existed);
  const int inherited = inherited_rule(machine, process);
  if (own != kNone) return {plan_.rules[own].service, is_root || own != inherited};
  if (inherited != kNone) return {plan_.rules[inherited].service, is_root};
  const std::string_view cgroup = machine.cgroup(process.cgroup);
  if (const int rule = rule_of_cgroup(cgroup); rule != kNone) return {plan_.rules[rule].service, is_root};
  const std::string_view unit = plan_.by_unit ? systemd_service(cgroup) : "";
  return {unit.empty() ? std::string_view(plan_.service) : unit, is_root};
}

// A rule of a pid is about the process that had it when the recording began.
int Charger::own_rule(uint32_t pid, std::string_view name, bool existed) const {
  for (size_t i = 0; i < plan_.rules.size(); ++i) {
    const ChargeRule& rule = plan_.rules[i];
    if (rule.kind == ChargeRule::kPid ? existed && rule.pid == pid
                                      : rule.kind == ChargeRule::kName && rule.text == name)
      return static_cast<int>(i);
  }
  return kNone;
}

int Charger::inherited_rule(const perf::Machine& machine, const perf::Process& process) {
  if (!process.existed || plan_.rules.empty()) return process.mark;
  const auto [known, is_new] = inherited_.try_emplace(process.pid, kNone);
  if (!is_new) return known->second;
  const auto parent_of = [&](uint32_t pid) -> uint32_t {
    if (const auto listed = plan_.existing.find(pid); listed != plan_.existing.end()) return listed->second.parent;
    return machine.process(pid) != nullptr ? machine.process(pid)->parent : 0;
  };
  uint32_t pid = parent_of(process.pid);
  for (int steps = 0; pid != 0 && known->second == kNone && steps < kMostAncestors; ++steps, pid = parent_of(pid)) {
    const auto listed = plan_.existing.find(pid);
    const perf::Process* told = machine.process(pid);
    if (listed != plan_.existing.end()) {
      known->second = own_rule(pid, listed->second.name, true);
    } else if (told != nullptr) {
      known->second = own_rule(pid, told->name, told->existed);
    }
  }
  return known->second;
}

int Charger::rule_of_cgroup(std::string_view path) const {
  int best = kNone;
  for (size_t i = 0; i < plan_.rules.size() && !path.empty(); ++i) {
    const ChargeRule& rule = plan_.rules[i];
    if (rule.kind != ChargeRule::kCgroup || !path.starts_with(rule.text)) continue;
    const bool is_within = path.size() == rule.text.size() || path[rule.text.size()] == '/';
    if (is_within && (best == kNone || rule.text.size() > plan_.rules[best].text.size())) best = static_cast<int>(i);
  }
  return best;
}

}  // namespace ingle::record
