#include "collect/subtractor.h"

#include <cstdlib>

#include "base/files.h"
#include "base/testing/results.h"
#include "base/testing/temporary_folder.h"
#include "formats/pprof.h"
#include "profile/testing/stacks.h"

namespace ingle {
namespace {

using testing::fails_with;
using testing::must;

std::string delay_of(int64_t total) {
  return write_pprof(testing::profile_of({{"lock", total}}, {"delay", "nanoseconds"}));
}

Number total_of(std::string_view pprof) { return must(read_pprof(pprof, {})).columns[0].total(); }

bool has(const Metrics& metrics, std::string_view line) { return metrics.text().find(line) != std::string::npos; }

TEST(DeltaMethod, TheFlagWinsOverTheEnvironment) {
  unsetenv("INGLE_DELTA_METHOD");
  EXPECT_EQ(must(choose_delta_method("")), DeltaMethod::kFast);
  setenv("INGLE_DELTA_METHOD", "compare", 1);
  EXPECT_EQ(must(choose_delta_method("")), DeltaMethod::kCompare);
  EXPECT_EQ(must(choose_delta_method("reference")), DeltaMethod::kReference);
  setenv("INGLE_DELTA_METHOD", "quick", 1);
  EXPECT_TRUE(fails_with(choose_delta_method(""), "INGLE_DELTA_METHOD: there is no delta method \"quick\""));
  unsetenv("INGLE_DELTA_METHOD");
}

TEST(Subtractor, EachMethodSubtractsAndRunsOnlyWhatItNames) {
  for (const DeltaMethod method : {DeltaMethod::kFast, DeltaMethod::kReference, DeltaMethod::kCompare}) {
    Metrics metrics;
    DeltaMonitor monitor(method, "", metrics);
    Subtractor subtractor(monitor);
    delta::Scratch scratch;
    must(subtractor.next(delay_of(10), scratch, "first"));
    EXPECT_FALSE(subtractor.next(delay_of(12).substr(3), scratch, "damaged"));
    EXPECT_EQ(total_of(must(subtractor.next(delay_of(17), scratch, "third")).profile), Number(int64_t{7}));
    EXPECT_EQ(has(metrics, "ingle_delta_profiles_total{method=\"fast\"} 3\n"), method != DeltaMethod::kReference);
    EXPECT_EQ(has(metrics, "ingle_delta_seconds_total{method=\"reference\"}"), method != DeltaMethod::kFast);
    EXPECT_EQ(has(metrics, "ingle_delta_mismatches_total 0\n"), method == DeltaMethod::kCompare);
  }
}

TEST(Subtractor, AMismatchKeepsTheReferenceAndSavesItsInputs) {
  const testing::TemporaryFolder folder;
  Metrics metrics;
  DeltaMonitor monitor(DeltaMethod::kCompare, folder.path(), metrics);
  Subtractor subtractor(monitor, {.cumulative = {}});  // The fast method then subtracts nothing.
  delta::Scratch scratch;
  must(subtractor.next(delay_of(100), scratch, "heap"));
  for (int64_t i = 1; i <= 12; ++i) {
    EXPECT_EQ(total_of(must(subtractor.next(delay_of(100 + i), scratch, "heap")).profile), Number(int64_t{1}));
  }
  EXPECT_TRUE(has(metrics, "ingle_delta_mismatches_total 12\n"));
  EXPECT_EQ(must(read_file(folder / "2/previous.pb", kMiB)), delay_of(101));
  EXPECT_EQ(must(read_file(folder / "2/current.pb", kMiB)), delay_of(102));
  EXPECT_EQ(total_of(must(read_file(folder / "2/fast.pb", kMiB))), Number(int64_t{102}));
  EXPECT_TRUE(must(read_file(folder / "2/mismatch.txt", kMiB)).starts_with("the delta methods differ on heap: "));
  EXPECT_EQ(must(list_files(folder.path())).size(), 5 * DeltaMonitor::kMaxSavedMismatches);
}

}  // namespace
}  // namespace ingle
