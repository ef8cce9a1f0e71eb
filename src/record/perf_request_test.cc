#include "record/perf_request.h"

#include <gtest/gtest.h>

#include "base/text.h"
#include "record/processes.h"

namespace ingle::record {
namespace {

constexpr std::string_view kDenied =
    "Error:\nAccess to performance monitoring and observability operations is limited.\n"
    "Consider adjusting /proc/sys/kernel/perf_event_paranoid setting to open\n"
    "      Ignore mlock limit after perf_event_mlock_kb without CAP_IPC_LOCK\n";

bool has(const std::string& text, std::string_view part) { return text.find(part) != std::string::npos; }

TEST(PerfRequest, SamplesTheWholeMachineOnlyWithNoProcess) {
  const std::string attached = join(perf_arguments({.pids = {7, 9}}), " ");
  EXPECT_TRUE(attached.ends_with("--event=cpu-clock --buildid-mmap --switch-events --pid=7,9")) << attached;
  EXPECT_FALSE(has(attached, "--all"));
  const std::string whole = join(perf_arguments({.cgroups = true}), " ");
  EXPECT_TRUE(whole.ends_with("--event=cpu-clock:I --buildid-mmap --all-cgroups --all-cpus")) << whole;
}

TEST(PerfRequest, DropsWhatTheMachineCannotCountAndFallsBackToTheClock) {
  PerfRequest request{.events = {"cycles:u", "instructions"}};
  std::vector<std::string> notes;
  EXPECT_TRUE(ask_for_less(request, "Error:\nThe instructions event is not supported.\n", notes));
  EXPECT_EQ(request.events, std::vector<std::string>{"cycles:u"});
  EXPECT_TRUE(
      ask_for_less(request, "Error:\ncycles:u: PMU Hardware doesn't support sampling/overflow-interrupts.", notes));
  EXPECT_EQ(request.events, std::vector<std::string>{"cpu-clock"});
  EXPECT_EQ(notes,
            (std::vector<std::string>{"this machine does not count instructions, so it is left out",
                                      "this machine does not count cycles:u, so cpu-clock is recorded instead"}));
  EXPECT_FALSE(ask_for_less(request, "Error:\nThe cpu-clock event is not supported.\n", notes));
}

TEST(PerfRequest, KeepsToUserSpaceIfTheKernelIsDenied) {
  PerfRequest request{.pids = {7}};
  std::vector<std::string> notes;
  EXPECT_TRUE(ask_for_less(request, kDenied, notes));
  EXPECT_TRUE(has(join(perf_arguments(request), " "), "--all-user --user-callchains"));
  EXPECT_FALSE(ask_for_less(request, kDenied, notes));
  EXPECT_EQ(notes.size(), 1);
}

TEST(PerfRequest, DoesWithoutTheBuildIdsOfAnOldKernel) {
  PerfRequest request;
  std::vector<std::string> notes;
  const std::string complaint = "Failed: no support to record build id in mmap events, update your kernel.";
  EXPECT_TRUE(ask_for_less(request, complaint, notes));
  EXPECT_FALSE(has(join(perf_arguments(request), " "), "--buildid-mmap"));
  EXPECT_FALSE(ask_for_less(request, complaint, notes));
}

TEST(PerfRequest, ExplainsWhichPermissionIsMissing) {
  EXPECT_TRUE(has(explain_refusal({.pids = {7}}, kDenied, "3"), "is 3; run as root or with CAP_PERFMON"));
  EXPECT_TRUE(has(explain_refusal({.pids = {7}}, kDenied, "2"), "another user's processes"));
  EXPECT_TRUE(has(explain_refusal({}, "Permission error mapping pages.", "2"), "ulimit -l"));
  EXPECT_TRUE(has(explain_refusal({}, kDenied, "2"), "sysctl kernel.perf_event_paranoid=0"));
  EXPECT_EQ(explain_refusal({}, "Error:\nno \x1b luck\n\n Usage: perf record", "2"),
            "perf did not start: no \\x1b luck");
}

TEST(Processes, AFamilyIsAProcessAndItsDescendants) {
  const auto self = static_cast<uint32_t>(getpid());
  constexpr uint32_t kRoot = 5'000'000;  // No real pid is this high.
  const Processes processes = {{kRoot, {1}},     {kRoot + 1, {kRoot}}, {kRoot + 2, {kRoot + 1}},
                               {kRoot + 3, {1}}, {self, {kRoot}},      {kRoot + 4, {self}}};
  EXPECT_EQ(family_of(kRoot, processes), (std::vector<uint32_t>{kRoot, kRoot + 1, kRoot + 2}));
  EXPECT_EQ(running_processes().at(self).parent, getppid());
}

}  // namespace
}  // namespace ingle::record
