#include "analysis/instructions.h"

#include "base/testing/results.h"
#include "native/symbolize.h"
#include "native/testing/fixtures.h"

namespace ingle {
namespace {

using testing::binary_of;
using testing::must;

using Binary = std::shared_ptr<const native::Binary>;
using Heat = std::map<uint64_t, std::pair<double, double>>;  // Self and total, by address.

Profile shop_profile(const Binary& binary) {
  return native::symbolized(testing::bare_profile("/opt/shop", "ab12", testing::shop_stacks()), {nullptr, binary});
}

InstructionListing listing_of(const Profile& profile, const char* pattern, const Binary& binary, size_t limit = 0) {
  const auto find = [&](MappingId /*id*/) { return binary; };
  return must(list_instructions(profile, profile.columns[0], FunctionSearch(pattern), find, limit));
}

Heat heat_of(const FunctionInstructions& function) {
  Heat heat;
  for (const lnt::Instruction& one : function.code.instructions) {
    const double total = one.values[FunctionInstructions::kTotal];
    if (total != 0) heat[one.address] = {one.values[FunctionInstructions::kSelf], total};
  }
  return heat;
}

TEST(InstructionsTest, AnInlinedFunctionIsShownWithinItsHost) {
  const Binary binary = binary_of({"gcc"});
  const InstructionListing listing = listing_of(shop_profile(binary), "square", binary);
  ASSERT_EQ(listing.functions.size(), 1U);
  const FunctionInstructions& total = listing.functions[0];
  EXPECT_EQ(total.name, "shop::total(long const*, long)");
  EXPECT_EQ(heat_of(total), (Heat{{0x104a, {2, 2}}, {0x1050, {5, 5}}, {0x1067, {3, 3}}}));
  EXPECT_EQ(total.self, 10);
  EXPECT_EQ(total.total, 10);
  std::vector<uint64_t> asked;
  for (size_t i = 0; i < total.line_of.size(); ++i) {
    const InstructionLine& line = total.lines[total.line_of[i].value()];
    if (line.matches && line.inlined && line.line == 6) asked.push_back(total.code.instructions[i].address);
  }
  EXPECT_EQ(asked, (std::vector<uint64_t>{0x104a, 0x1050}));
}

TEST(InstructionsTest, ARecursiveCallCountsOnceAtItsOwnAddress) {
  const Binary binary = binary_of({"gcc"});
  const FunctionInstructions depth = listing_of(shop_profile(binary), "depth", binary).functions.at(0);
  EXPECT_EQ(heat_of(depth), (Heat{{0x10b4, {0, 7}}}));
  EXPECT_EQ(depth.total, 7);
}

TEST(InstructionsTest, TheLimitKeepsTheHeaviest) {
  const Binary binary = binary_of({"gcc"});
  const InstructionListing listing = listing_of(shop_profile(binary), "depth|checkout", binary, 1);
  EXPECT_EQ(listing.function_count, 2U);
  ASSERT_EQ(listing.functions.size(), 1U);
  EXPECT_EQ(listing.functions[0].name, "checkout");
}

TEST(InstructionsTest, AStrippedBinaryGivesInstructionsWithNoLines) {
  const Binary stripped = binary_of({"gcc.stripped"});
  const FunctionInstructions named = listing_of(shop_profile(binary_of({"gcc"})), "square", stripped).functions.at(0);
  const FunctionInstructions bare = listing_of(shop_profile(stripped), "shop+0x1050", stripped).functions.at(0);
  EXPECT_EQ(named.name, "shop::total(long const*, long)");
  EXPECT_EQ(bare.name, "function at 0x1020");
  EXPECT_EQ(heat_of(bare), (Heat{{0x104a, {2, 2}}, {0x1050, {5, 5}}, {0x1067, {3, 3}}}));
  EXPECT_TRUE(bare.lines.empty());
}

TEST(InstructionsTest, WhatIsMissingIsNamed) {
  const Profile profile = shop_profile(binary_of({"gcc"}));
  using Missing = std::vector<MissingCode>;
  EXPECT_EQ(listing_of(profile, "total", nullptr).missing, (Missing{{MissingCode::kNoBinary, "/opt/shop", "ab12"}}));
  EXPECT_EQ(listing_of(profile, "total", binary_of({"gcc.debug"})).missing.at(0).reason, MissingCode::kNoCode);
  const InstructionListing plain = listing_of(testing::profile_of({{"main;f", 1}}), "f", nullptr);
  EXPECT_EQ(plain.missing, (Missing{{MissingCode::kNoAddresses}}));
  EXPECT_FALSE(plain.is_native);
  EXPECT_TRUE(listing_of(profile, "nothing", nullptr).is_empty());
}

}  // namespace
}  // namespace ingle
