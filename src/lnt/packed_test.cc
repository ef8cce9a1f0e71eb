#include "lnt/packed.h"

#include <gtest/gtest.h>

#include "base/testing/data.h"
#include "base/testing/results.h"
#include "lnt/compression.h"
#include "lnt/testing/documents.h"
#include "lnt/writer.h"

namespace ingle::testing {
namespace {

using namespace lnt;

Document only_function(Document document, size_t position) {
  document.index.functions = {Function(document.index.functions[position])};
  document.code = {Code(document.code[position])};
  return document;
}

void expect_packed_as(const Expanded& expanded, const Document& document) {
  const std::string packed = must(repack(expanded));
  EXPECT_EQ(must(read_packed_index(ranges_of(packed))), document.index);
  for (size_t i = 0; i < document.code.size(); ++i) {
    ASSERT_EQ(must(read_packed_function(ranges_of(packed), document.index.functions[i].name)),
              only_function(document, i));
  }
  EXPECT_EQ(must(read_packed_function(ranges_of(packed), "absent")), std::nullopt);
}

TEST(LntPacked, RandomDocumentsComeBackTheSame) {
  std::mt19937 random(4);
  for (int i = 0; i < 60; ++i) {
    const Document document = random_document(random);
    expect_packed_as(must(Expanded::of(must(write_version2(document)))), document);
  }
}

TEST(LntPacked, DoublesAndBackwardAddressesAreKept) {
  const Document document{.index = {.functions = {{"f", {{"c", 0.1}}, 3}}},
                          .code = {{{"c"}, {{9, "a\nb", {16'777'217}}, {2, "", {1e300}}, {0, "", {-2}}}}}};
  expect_packed_as(Expanded(document), document);
}

TEST(LntPacked, AFunctionTakesFiveSmallReads) {
  Document document;
  for (int i = 10'000; i < 20'000; ++i) document.index.functions.push_back({"function_" + std::to_string(i), {}, 1});
  document.code.assign(10'000, {{}, {{0, "ret"}}});
  const std::string packed = must(repack(Expanded(document)));
  std::vector<uint64_t> sizes;
  const ReadRange counted = [&](uint64_t offset, uint64_t size, std::string& bytes) {
    sizes.push_back(size);
    return ranges_of(packed)(offset, size, bytes);
  };
  EXPECT_EQ(must(read_packed_function(counted, "function_15000")), only_function(document, 5000));
  EXPECT_EQ(sizes.size(), 5);
  EXPECT_LT(*std::max_element(sizes.begin(), sizes.end()), 1000);
}

TEST(LntPacked, ADamagedFunctionFailsAloneAndInTheSameWords) {
  // Its last text is that of the second instruction of main.
  const std::string pool = compress_bzip2("\n\tret\n\tmov\t%rdi,%rax\n\tn\xFFp\n");
  const Expanded expanded = must(Expanded::of(with_section(data_file("lnt/shop.lntprof"), kTextPool, pool)));
  const std::string packed = must(repack(expanded));
  const auto failed = read_packed_function(ranges_of(packed), "main");
  ASSERT_TRUE(fails_with(failed, expanded.code(1).error().message));
  EXPECT_EQ(failed.error().fault, Fault::kBadInput);
  EXPECT_EQ(must(read_packed_function(ranges_of(packed), expanded.index().functions[0].name)),
            only_function(shop_document(), 0));
}

TEST(LntPacked, DamageToTheFileIsNeverReadAsOtherContent) {
  const Document shop = shop_document();
  const Document main = only_function(shop, 1);
  for_each_damage(must(repack(Expanded(shop))), {0x01, 0x10, 0x80, 0xFF}, [&](std::string_view damaged) {
    const auto function = read_packed_function(ranges_of(damaged), "main");
    ASSERT_TRUE(function ? *function == main : function.error().fault == Fault::kInternal);
    const auto index = read_packed_index(ranges_of(damaged));
    ASSERT_TRUE(index ? *index == shop.index : index.error().fault == Fault::kInternal);
  });
}

}  // namespace
}  // namespace ingle::testing
