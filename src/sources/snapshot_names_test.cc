#include "sources/snapshot_names.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <set>

namespace ingle {
namespace {

// Of five snapshots of each of seven processes.
std::set<std::string> processes_named(const std::string& form) {
  std::vector<std::string> paths;
  for (int process = 0; process < 7; ++process) {
    for (int step = 0; step < 5; ++step) paths.push_back(fmt::format(fmt::runtime(form), process, step));
  }
  const std::vector<std::string> patterns = processes_in_names(paths);
  for (size_t i = 0; i < patterns.size(); ++i) EXPECT_EQ(patterns[i], patterns[i / 5 * 5]) << form;
  return {patterns.begin(), patterns.end()};
}

TEST(SnapshotNames, TellProcessesApart) {
  for (const char* form :
       {"d2/pod-{0}/heap-{1}.pb.gz", "srv{0}-00{1}.pprof", "00{1}-n{0}.txt", "t{1}/node{0}.pb",
        "jeprof.41{0}.{1}.i{1}.heap", "{0}/2026-03-01T12:0{1}:0{0}Z", "app-{0}-{1}-177236820{1}.pb.gz"}) {
    EXPECT_EQ(processes_named(form).size(), 7) << form;
  }
  EXPECT_EQ(*processes_named("pod-{0}/heap-{1}.pb.gz").begin(), "pod-0/heap-*");
}

TEST(SnapshotNames, FallBackOnTheFolder) {
  const std::vector<std::string> paths = {"a/first.pb", "a/second.pb", "a/then.pb", "b/first.pb"};
  EXPECT_EQ(processes_in_names(paths), (std::vector<std::string>{"a/*", "a/*", "a/*", "b/*"}));
}

TEST(SnapshotNames, TellTheTime) {
  constexpr Nanos kTime = 1'772'368'200 * kSecond;
  for (const char* name : {"heap-2026-03-01T12:30:00Z.pb", "p1/20260301T123000Z", "20260301_1230Z",
                           "heap.1772368200.pb.gz", "h1772368200000"})
    EXPECT_EQ(time_in_name(name), kTime) << name;
  for (const char* name : {"heap-001.pb.gz", "2026-03-01.pb", "20261399_9999", "9999999999", ""})
    EXPECT_EQ(time_in_name(name), std::nullopt) << name;
}

}  // namespace
}  // namespace ingle
