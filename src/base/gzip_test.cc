#include "base/gzip.h"

#include <gtest/gtest.h>

#include <string>

#include "base/testing/results.h"

namespace ingle::testing {
namespace {

constexpr uint64_t kRoomy = 1 << 30;

std::string numbers(int count) {
  std::string text;
  for (int i = 0; i < count; ++i) text += std::to_string(i * 7919 % 10007) + " ";
  return text;
}

std::string compressed(std::string_view text) { return std::string(Gzip().compress(text)); }

TEST(Gzip, ExpandsWhatItCompressed) {
  Gzip gzip;
  for (const std::string& text : {std::string(), numbers(10), numbers(100000), std::string(1 << 22, 'x'), numbers(3)}) {
    const std::string_view packed = gzip.compress(text);
    EXPECT_TRUE(is_gzip(packed));
    EXPECT_TRUE(must(gzip.expand(packed, kRoomy)) == text) << text.size() << " bytes";
  }
}

TEST(Gzip, ReadsAHeaderWithAFileName) {
  std::string packed = compressed("hello");
  packed[3] = 0x08;
  packed.insert(10, "heap.pb", 8);
  EXPECT_EQ(must(Gzip().expand(packed, kRoomy)), "hello");
  EXPECT_EQ(must(Gzip().expand(packed + compressed(""), kRoomy)), "hello");
}

TEST(Gzip, PassesOtherInputThrough) {
  const std::string_view plain = "plain";
  EXPECT_EQ(must(Gzip().expand(plain, 5)).data(), plain.data());
  EXPECT_TRUE(fails_with(Gzip().expand(plain, 4), "over the limit of 4 bytes"));
}

TEST(Gzip, JoinsMembers) {
  const std::string packed = compressed(numbers(5000)) + compressed("") + compressed("end");
  EXPECT_EQ(must(Gzip().expand(packed, kRoomy)), numbers(5000) + "end");
}

TEST(Gzip, TheLimitIsExactAndCoversAllMembers) {
  const std::string packed = compressed(std::string(600, 'a')) + compressed(std::string(400, 'b'));
  Gzip gzip;
  EXPECT_EQ(must(gzip.expand(packed, 1000)).size(), 1000);
  EXPECT_TRUE(fails_with(gzip.expand(packed, 999), "over the limit of 999 bytes"));
}

TEST(Gzip, StopsReadingABombAtTheLimitWhateverItsTrailerSays) {
  std::string bomb = compressed(std::string(16 << 20, '\0'));
  bomb.replace(bomb.size() - 100, 100, 100, '\0');
  const Result<std::string_view> result = Gzip().expand(bomb, 1 << 20);
  ASSERT_FALSE(result);
  EXPECT_EQ(result.error().fault, Fault::kTooLarge);
}

TEST(Gzip, EveryPrefixIsCutOff) {
  const std::string packed = compressed(numbers(200));
  Gzip gzip;
  for (size_t size = 2; size < packed.size(); ++size) {
    EXPECT_TRUE(fails_with(gzip.expand(packed.substr(0, size), kRoomy),
                           "at byte " + std::to_string(size) + ": the gzip data is cut off"));
  }
}

TEST(Gzip, NamesTheDamage) {
  const std::string first = compressed("first");
  const std::string second = compressed(numbers(200));
  const auto expand_with = [&](size_t at, char byte) {
    return Gzip().expand(first + std::string(second).replace(at, 1, 1, byte), kRoomy);
  };
  const auto at_byte = [&](size_t at) { return "at byte " + std::to_string(first.size() + at) + ": "; };
  EXPECT_TRUE(fails_with(expand_with(0, 'x'), at_byte(0) + "the gzip data is followed by something else"));
  EXPECT_TRUE(fails_with(expand_with(2, 7), "damaged: its header is not valid"));
  EXPECT_TRUE(
      fails_with(expand_with(10, 7), at_byte(11) + "the gzip data is damaged: a compressed block is not valid"));
  EXPECT_TRUE(fails_with(expand_with(second.size() - 1, 1),
                         at_byte(second.size()) + "the gzip data is damaged: its checksum or length does not match"));
}

TEST(Gzip, AChangedByteNeverGivesOtherContent) {
  const std::string text = numbers(200);
  const std::string packed = compressed(text);
  Gzip gzip;
  for (size_t at = 2; at < packed.size(); ++at) {
    for (const int flip : {0x01, 0x04, 0x10, 0xFF}) {
      std::string changed = packed;
      changed[at] = static_cast<char>(changed[at] ^ flip);
      const Result<std::string_view> result = gzip.expand(changed, kRoomy);
      EXPECT_TRUE(result ? *result == text : result.error().message.starts_with("at byte ")) << "byte " << at;
    }
  }
  EXPECT_EQ(must(gzip.expand(packed, kRoomy)), text);
}

}  // namespace
}  // namespace ingle::testing
