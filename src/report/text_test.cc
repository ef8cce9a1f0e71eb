#include "report/text.h"

#include <gtest/gtest.h>

#include "report/json.h"
#include "report/quantity.h"

namespace ingle {
namespace {

const SampleType kCpu{"cpu", "nanoseconds"};
const Summary kSummary{.type = kCpu, .total = int64_t{2'000'000'000}, .profiles = 2};
const std::vector<TypeTotal> kTypes = {{{"samples", "count"}, int64_t{200}}, {kCpu, kSummary.total}};
const Top kTop{{{"parse\x1b[2J", int64_t{1'500'000'000}, int64_t{1'500'000'000}}, {"main", int64_t{0}, kSummary.total}},
               3};

TEST(Quantity, TakesAFittingUnit) {
  EXPECT_EQ(format_quantity(int64_t{999}, "nanoseconds"), "999 ns");
  EXPECT_EQ(format_quantity(int64_t{999'999}, "nanoseconds"), "1.00 ms");
  EXPECT_EQ(format_quantity(int64_t{-12'500}, "milliseconds"), "-12.5 s");
  EXPECT_EQ(format_quantity(5e6, "seconds"), "1,389 h");
  EXPECT_EQ(format_quantity(int64_t{3} << 29, "bytes"), "1.50 GiB");
  EXPECT_EQ(format_quantity(int64_t{-123'456}, "count"), "-123,456");
  EXPECT_EQ(format_quantity(1234.5, "count"), "1,234.50");
  EXPECT_EQ(format_share(1.0, 0.0), "-");
}

TEST(TopText, AlignsFiguresAndEscapesNames) {
  EXPECT_EQ(top_text(kSummary, kTypes, kTop, false),
            "cpu: 2.00 s in 2 profiles\n"
            "With --type: samples: 200\n"
            "\n"
            "  SELF  SELF%   TOTAL  TOTAL%  FUNCTION\n"
            "1.50 s  75.0%  1.50 s   75.0%  parse\\x1b[2J\n"
            "     0   0.0%  2.00 s  100.0%  main\n"
            "and 1 more function; --limit 0 shows all\n");
}

TEST(TopJson, HasTheDocumentedKeys) {
  EXPECT_EQ(top_json(kSummary, {kTypes[1]}, {{kTop.functions[1]}, 3}),
            R"({"sample_types":[{"type":"cpu","unit":"nanoseconds","total":2000000000}],"type":"cpu",)"
            R"("unit":"nanoseconds","kind":"counter","total":2000000000,"profiles":2,"warnings":[],"function_count":3,)"
            R"("functions":[{"name":"main","self":0,"total":2000000000}]})"
            "\n");
}

}  // namespace
}  // namespace ingle
