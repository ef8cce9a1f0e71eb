#include "lnt/model.h"

#include <gtest/gtest.h>

#include "lnt/testing/documents.h"

namespace ingle::testing {
namespace {

using namespace lnt;

Index index_of(std::optional<uint64_t> total, const std::vector<double>& values) {
  Index index;
  if (total) index.counters.push_back({"c", *total});
  for (const double value : values) index.functions.push_back({std::to_string(index.functions.size()), {{"c", value}}});
  return index;
}

TEST(LntModel, UnitsAreFoundFromTheValues) {
  EXPECT_EQ(guess_units(index_of(1'000'000, {62.5, 30})), Units::kPercentages);
  EXPECT_EQ(guess_units(index_of(1'000'000, {100})), Units::kPercentages);
  EXPECT_EQ(guess_units(index_of(1'000'000, {100, 100})), Units::kPercentages);  // Two names of one function.
  EXPECT_EQ(guess_units(index_of(90, {60, 30, 10})), Units::kPercentages);
  EXPECT_EQ(guess_units(index_of(100, {60, 30})), Units::kPercentages);
  EXPECT_EQ(guess_units(index_of({}, {60, 30})), Units::kPercentages);
  EXPECT_EQ(guess_units(index_of(1'000'000, {101, 0.5})), Units::kCounts);
  EXPECT_EQ(guess_units(index_of(50, {30, 15})), Units::kCounts);
  EXPECT_EQ(guess_units(index_of(260, {90, 80, 70})), Units::kCounts);
  EXPECT_EQ(guess_units(index_of({}, {90, 80})), Units::kCounts);
}

TEST(LntModel, CountsAndSharesAreTheSameInBothUnits) {
  Document counts{.index = index_of(2000, {500}), .code = {{{"c"}, {{0, "a", {125}}, {4, "b", {375}}}}}};
  const Document percentages = as_percentages(counts);
  EXPECT_EQ(percentages.index.functions[0].counters[0].value, 25);
  for (const Document& document : {counts, percentages}) {
    const Function& function = document.index.functions[0];
    const double value = document.code[0].instructions[1].values[0];
    EXPECT_EQ(function_count(document.index, function, "c"), 500);
    EXPECT_EQ(function_share(document.index, function, "c"), 0.25);
    EXPECT_EQ(instruction_count(document.index, function, "c", value), 375);
    EXPECT_EQ(instruction_share(document.index, function, "c", value), 0.75);
  }
}

TEST(LntModel, WhatNeedsATotalIsUnknownWithoutOne) {
  Index index = index_of({}, {40});
  EXPECT_EQ(function_share(index, index.functions[0], "c"), std::nullopt);
  EXPECT_EQ(total_of(as_percentages({index, {{}}}).index, "c"), 40);
  index.units = Units::kPercentages;
  EXPECT_EQ(function_count(index, index.functions[0], "c"), std::nullopt);
  EXPECT_EQ(function_share(index, index.functions[0], "c"), 0.4);
}

TEST(LntModel, FunctionsAreFoundAndOrdered) {
  const Index shop = shop_document().index;
  EXPECT_EQ(find_function(shop, "main"), 1);
  EXPECT_EQ(find_function(shop, "mai"), std::nullopt);
  EXPECT_EQ(hottest_first(shop), (std::vector<size_t>{1, 2, 0}));
  EXPECT_EQ(hottest_first(index_of({}, {1, 5, 1, 5})), (std::vector<size_t>{1, 3, 0, 2}));
}

}  // namespace
}  // namespace ingle::testing
