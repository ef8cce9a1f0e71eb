#include "cli/progress.h"

#include <gtest/gtest.h>

namespace ingle {
namespace {

TEST(ProgressLine, ShowsTheShareIfTheTotalIsKnown) {
  EXPECT_EQ(progress_line({Progress::kReading, 200 * kMiB, 500 * kMiB}, 60),
            "Reading [####------]  40%  200 MiB of 500 MiB");
  EXPECT_EQ(progress_line({Progress::kReading, 200 * kMiB, 0}, 60), "Reading: 200 MiB");
  EXPECT_EQ(progress_line({Progress::kWaiting, 31 * kSecond, 30 * kSecond}, 55),
            "Waiting for the profile [#####] 100%  31 s of 30 s");
}

TEST(ProgressLine, FitsAnyTerminal) {
  for (size_t columns = 0; columns < 120; ++columns) {
    EXPECT_LE(progress_line({Progress::kWaiting, kHour, kDay}, columns).size(), columns);
  }
}

}  // namespace
}  // namespace ingle
