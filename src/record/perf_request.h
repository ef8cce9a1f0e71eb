// What perf is asked for, and what its refusals mean.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ingle::record {

inline constexpr std::string_view kClockEvent = "cpu-clock";

inline constexpr std::string_view kUserSpaceNote =
    "this user may not sample the kernel, so time there shows as [not sampled]; that needs root, CAP_PERFMON or "
    "kernel.perf_event_paranoid=1";

// Just off a round number, so as not to keep step with timers.
inline constexpr uint64_t kUsualFrequency = 499;

struct PerfRequest {
  std::vector<uint32_t> pids;  // With none, it is the whole machine.
  std::vector<std::string> events{std::string(kClockEvent)};
  uint64_t frequency = kUsualFrequency;
  bool cgroups = false;
  bool build_ids = true;  // From the kernel, which has given them since 5.12.
  bool user_space_only = false;

  bool is_system() const { return pids.empty(); }
};

// All that follows "perf", but for the control pipes. The recording goes to standard output.
std::vector<std::string> perf_arguments(const PerfRequest& request);

// If `complaint` is of something that can be done without, takes that out of the request. It may add to `notes`.
bool ask_for_less(PerfRequest& request, std::string_view complaint, std::vector<std::string>& notes);

// Why perf did not start, and what to do. `paranoia` is the value of kernel.perf_event_paranoid.
std::string explain_refusal(const PerfRequest& request, std::string_view complaint, std::string_view paranoia);

// The gist of what perf wrote to standard error, on one line.
std::string gist_of(std::string_view complaint);

}  // namespace ingle::record
