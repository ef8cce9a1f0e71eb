#include "server/http/body.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "base/limits.h"

namespace ingle {
namespace {

// No byte is 0, which is what a discarded page reads as.
std::string random_text(std::mt19937& random, size_t size) {
  std::string text(size, ' ');
  for (char& byte : text) byte = static_cast<char>(1 + random() % 127);
  return text;
}

TEST(BodyTest, KeepsEveryByteAndStaysWithinItsRoom) {
  std::mt19937 random(1);
  const std::string text = random_text(random, 12 * kMiB);
  for (int round = 0; round < 30; ++round) {
    const size_t size = text.size() - random() % (round % 2 == 0 ? kMiB : text.size());
    const uint64_t most = round % 3 == 0 ? 64 * kMiB : size;
    const std::string_view sent(text.data(), size);
    const OldPages old_pages = round % 5 == 0 ? OldPages::kKept : OldPages::kDiscarded;
    std::string body;
    while (body.size() < size) append_to_body(body, sent.substr(body.size(), 1 + random() % 200'000), most, old_pages);
    EXPECT_TRUE(body == sent) << round;
    EXPECT_LE(body.capacity(), std::min(most, std::max(2 * size + 1, kMiB))) << round;
    free_body(body, old_pages);
    EXPECT_EQ(body.capacity(), std::string().capacity());
  }
}

TEST(BodyTest, TakesMoreThanItWasToldOf) {
  std::string body;
  append_to_body(body, std::string(100, 'a'), 100, OldPages::kKept);
  append_to_body(body, "b", 100, OldPages::kKept);
  EXPECT_EQ(body, std::string(100, 'a') + "b");
}

}  // namespace
}  // namespace ingle
