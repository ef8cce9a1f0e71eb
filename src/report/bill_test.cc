#include "report/bill.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace ingle {
namespace {

// In units of its last digit.
int64_t digits_of(std::string figure) {
  std::erase_if(figure, [](char c) { return c == '.' || c == '%'; });
  return figure.empty() ? 0 : std::stoll(figure);
}

Bill bill_from(double base, double replicas, double traffic, const std::vector<double>& functions) {
  Bill bill{.replicas = replicas, .traffic = traffic};
  bill.sides[kBase] = {.level = base, .replicas = 4};
  bill.sides[kTarget] = {.level = base + replicas + traffic, .replicas = 5};
  for (const double delta : functions) {
    bill.functions.push_back({.name = "f", .expected = base / 10, .delta = delta});
    bill.sides[kTarget].level += delta;
  }
  return bill;
}

TEST(PrintedBill, AddsUpAsItStands) {
  const std::vector<SampleType> types = {
      {"cpu", "nanoseconds"}, {"alloc_space", "bytes"}, {"inuse_space", "bytes", Kind::kGauge}, {"samples", "count"}};
  std::mt19937 random(5);
  const auto between = [&](double low, double high) { return std::uniform_real_distribution(low, high)(random); };
  for (size_t round = 0; round < 2000; ++round) {
    const double base = std::pow(10, between(-1, 12));
    const auto part = [&] { return base * between(-0.1, 0.2) * std::pow(10, between(-4, 0)); };
    const Bill bill = bill_from(base, 0, part(), std::vector(random() % 8, part()));
    const PrintedBill printed = print_bill(bill, types[round % types.size()]);
    int64_t amounts = 0;
    int64_t percents = 0;
    for (const PrintedBill::Line& line : printed.lines) {
      amounts += digits_of(line.amount);
      percents += digits_of(line.percent);
      EXPECT_NEAR(static_cast<double>(digits_of(line.percent)), 1000 * line.delta / base, 1);
    }
    ASSERT_EQ(amounts, digits_of(printed.amount));
    ASSERT_EQ(amounts, digits_of(printed.levels[kTarget]) - digits_of(printed.levels[kBase]));
    ASSERT_EQ(percents, digits_of(printed.percent));
    ASSERT_EQ(digits_of(printed.lines[0].percent), 0);
  }
}

TEST(PrintedBill, SaysTheWholeChangeInOneUnit) {
  EXPECT_EQ(print_bill(bill_from(12.5e9, 1e9, 0, {}), {"cpu", "nanoseconds"}).headline,
            "CPU rose 8.0%, from 12.50 to 13.50 cores");
  EXPECT_EQ(print_bill(bill_from(0x1p31, 0, -0x1.8p30, {}), {"inuse_space", "bytes", Kind::kGauge}).headline,
            "Memory in use fell 75.0%, from 2.000 to 0.500 GiB");
  EXPECT_EQ(print_bill(bill_from(0x1p20, 0, 0, {}), {"alloc_space", "bytes"}).headline,
            "Allocation stayed at 1.000 MiB/s");
  EXPECT_EQ(print_bill(bill_from(0, 0, 0, {250}), {"goroutine", "count", Kind::kGauge}).headline,
            "Goroutines rose from 0.0 to 250.0");
}

}  // namespace
}  // namespace ingle
