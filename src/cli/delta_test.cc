#include "cli/delta.h"

#include "base/files.h"
#include "base/testing/results.h"
#include "base/testing/temporary_folder.h"
#include "cli/terminal.h"
#include "formats/formats.h"
#include "formats/pprof.h"
#include "profile/testing/stacks.h"

namespace ingle {
namespace {

using testing::must;

TEST(DeltaCommand, AMismatchWritesTheReferenceAndExitsWith1) {
  const testing::TemporaryFolder folder;
  std::vector<NamedBytes> inputs;
  for (const int64_t total : {10, 13}) {
    inputs.push_back({"input", write_pprof(testing::profile_of({{"lock", total}}, {"delay", "nanoseconds"}))});
  }
  Metrics metrics;
  DeltaMonitor monitor(DeltaMethod::kCompare, folder / "mismatches", metrics);
  Subtractor subtractor(monitor, {.cumulative = {}});

  const Status status = write_deltas(inputs, folder.path(), {}, subtractor, monitor);
  ASSERT_TRUE(testing::fails_with(status, "the methods differ on 1 profile"));
  EXPECT_EQ(report_failure(status.error()), 1);
  EXPECT_EQ(testing::stacks_of(must(read_profile(must(read_file(folder / "1.pb.gz", kMiB)), {}))).at("lock"), 3);
  EXPECT_TRUE(path_exists(folder / "mismatches/1/current.pb"));
}

}  // namespace
}  // namespace ingle
