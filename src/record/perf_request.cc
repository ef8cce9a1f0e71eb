#include "record/perf_request.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.h"

namespace ingle::record {
namespace {

bool says(std::string_view complaint, std::initializer_list<std::string_view> phrases) {
  return std::any_of(phrases.begin(), phrases.end(), [&](auto one) { return complaint.find(one) != complaint.npos; });
}

bool is_denial(std::string_view complaint) {
  return says(complaint, {"perf_event_paranoid", "No permission to enable", "Operation not permitted"});
}

std::string explain_permissions(const PerfRequest& request, std::string_view paranoia) {
  const int needed = request.is_system() ? 0 : 2;
  const std::string start = request.is_system() ? "perf is not permitted to sample the whole machine"
                                                : "perf is not permitted to sample these processes";
  if (parse_integer(paranoia).value_or(INT64_MIN) > needed) {
    return fmt::format(
        "{}, since kernel.perf_event_paranoid is {}; run as root or with CAP_PERFMON, or have an "
        "administrator run `sysctl kernel.perf_event_paranoid={}`",
        start, paranoia, std::min(needed, 1));
  }
  return start +
         "; another user's processes need root, or CAP_PERFMON and CAP_SYS_PTRACE, and a container must let "
         "perf_event_open through, as with `docker run --cap-add PERFMON`";
}

}  // namespace

std::vector<std::string> perf_arguments(const PerfRequest& request) {
  // The thread that watches BPF programs takes up to a second to stop.
  std::vector<std::string> words = {"record",
                                    "--output=-",
                                    "--call-graph=fp",
                                    "--clockid=monotonic",
                                    "--no-buildid-cache",
                                    "--no-bpf-event",
                                    fmt::format("--freq={}", request.frequency)};
  for (const std::string& event : request.events) {
    const bool leaves_out_idle = request.is_system() && event == kClockEvent;
    words.push_back(fmt::format("--event={}{}", event, leaves_out_idle ? ":I" : ""));
  }
  if (request.build_ids) words.emplace_back("--buildid-mmap");
  if (request.user_space_only) words.insert(words.end(), {"--all-user", "--user-callchains"});
  if (request.cgroups) words.emplace_back("--all-cgroups");
  if (request.is_system()) {
    words.emplace_back("--all-cpus");
    return words;
  }
  std::string pids;
  for (const uint32_t pid : request.pids) pids += fmt::format("{}{}", pids.empty() ? "" : ",", pid);
  words.insert(words.end(), {"--switch-events", "--pid=" + pids});
  return words;
}

bool ask_for_less(PerfRequest& request, std::string_view complaint, std::vector<std::string>& notes) {
  if (says(complaint, {"build id in mmap"})) return std::exchange(request.build_ids, false);
  if (says(complaint, {"cgroup tracking"}) && std::exchange(request.cgroups, false)) {
    notes.emplace_back("this kernel does not tell the cgroups of samples, so none is charged by cgroup");
    return true;
  }
  // perf gives up the kernel's samples by itself, but not its call chains, which newer kernels guard too.
  if (is_denial(complaint) && !std::exchange(request.user_space_only, true)) {
    notes.emplace_back(kUserSpaceNote);
    return true;
  }
  const auto is_refused = [&](const std::string& event) {
    const std::string name = event.substr(0, event.find(':'));
    return name != kClockEvent && (says(complaint, {"event is not supported", "PMU Hardware doesn't support"}) &&
                                   says(complaint, {"The " + name + ' ', "The " + name + ':', '\n' + name + ':'}));
  };
  const auto refused = std::find_if(request.events.begin(), request.events.end(), is_refused);
  if (refused == request.events.end()) return false;
  const bool is_last = request.events.size() == 1;
  notes.push_back(fmt::format("this machine does not count {}, so {}", printable(*refused),
                              is_last ? "cpu-clock is recorded instead" : "it is left out"));
  request.events.erase(refused);
  if (is_last) request.events.emplace_back(kClockEvent);
  return true;
}

std::string explain_refusal(const PerfRequest& request, std::string_view complaint, std::string_view paranoia) {
  if (says(complaint, {"error mapping pages"})) {
    return "perf may not lock the memory for its buffers; end other recordings, or raise `ulimit -l` or "
           "kernel.perf_event_mlock_kb";
  }
  if (is_denial(complaint)) {
    return explain_permissions(request, paranoia);
  }
  if (says(complaint, {"Function not implemented"})) {
    return "this kernel, or the sandbox that stands in for it, has no perf events";
  }
  if (says(complaint, {"event syntax error"})) return gist_of(complaint) + "; `perf list` has the events";
  if (says(complaint, {"unknown option"})) return "perf 5.12 or later is needed; this one says: " + gist_of(complaint);
  return "perf did not start: " + gist_of(complaint);
}

std::string gist_of(std::string_view complaint) {
  constexpr size_t kMostLines = 2;
  std::vector<std::string> lines;
  for (std::string_view line : split(complaint, '\n')) {
    line = trim(line);
    if (line.starts_with("Usage:") || line.starts_with("\\__") || lines.size() == kMostLines) break;
    if (!line.empty() && line != "Error:" && !line.starts_with("[ perf record:")) lines.push_back(printable(line));
  }
  return lines.empty() ? "it gave no reason" : join(lines, " ");
}

}  // namespace ingle::record
