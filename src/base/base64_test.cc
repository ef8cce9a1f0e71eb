#include "base/base64.h"

#include <gtest/gtest.h>

#include <random>

namespace ingle {
namespace {

TEST(Base64, WritesPaddingAndReadsEverySpelling) {
  EXPECT_EQ(to_base64(""), "");
  EXPECT_EQ(to_base64("I"), "SQ==");
  EXPECT_EQ(to_base64("Ingle"), "SW5nbGU=");
  EXPECT_EQ(to_base64("\xFB\xFF\xFE"), "+//+");
  EXPECT_EQ(from_base64("-__-"), "\xFB\xFF\xFE");
  for (const char* text : {"SW5nbGU=", "SW5nbGU", " SW5n\r\nbGU=\n"}) EXPECT_EQ(from_base64(text), "Ingle") << text;
  for (const char* text : {"SW5n*GU=", "SQ==SQ=="}) EXPECT_FALSE(from_base64(text)) << text;
}

TEST(Base64, AnyBytesComeBack) {
  std::mt19937 random(1);
  for (std::string bytes; bytes.size() < 100; bytes += static_cast<char>(random())) {
    EXPECT_EQ(from_base64(to_base64(bytes)), bytes);
  }
}

}  // namespace
}  // namespace ingle
