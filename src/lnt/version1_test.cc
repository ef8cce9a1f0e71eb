#include "lnt/version1.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "base/testing/data.h"
#include "base/testing/results.h"
#include "lnt/compression.h"
#include "lnt/reader.h"
#include "lnt/testing/documents.h"

namespace ingle::testing {
namespace {

using namespace lnt;
using namespace std::string_literals;

std::vector<std::string> recorded_blobs() {
  std::vector<std::string> blobs;
  for (const auto& [python, last] : {std::pair(2, 2), std::pair(3, 5)}) {
    for (int protocol = 0; protocol <= last; ++protocol) {
      blobs.push_back(data_file(fmt::format("lnt/python{}-protocol{}.lntprof", python, protocol)));
    }
  }
  return blobs;
}

std::string repeated(std::string_view part, size_t times) {
  std::string all;
  for (size_t i = 0; i < times; ++i) all += part;
  return all;
}

std::string profile_with(const std::string& totals, const std::string& functions) {
  return "(Vcounters\n(" + totals + "dVfunctions\n(" + functions + "dd.";
}

std::string function_with(const std::string& data) { return profile_with("", "Vf\n(Vdata\n" + data + "d"); }

Result<Document> read(const std::string& pickle) { return read_document(zlib_of(pickle), kOwnFile); }

TEST(LntVersion1, EveryProtocolOfBothPythonsIsRead) {
  for (const std::string& blob : recorded_blobs()) {
    EXPECT_TRUE(starts_as_version1(blob));
    EXPECT_EQ(must(read_document(blob, kOwnFile)), shop_document());
  }
}

TEST(LntVersion1, ItIsRefusedWithAdviceUnlessAskedFor) {
  const std::string blob = recorded_blobs().back();
  EXPECT_TRUE(fails_with(check_submission(blob), "ingle lnt upgrade"));
  EXPECT_TRUE(fails_with(read_index(blob), "ingle lnt upgrade"));
  EXPECT_TRUE(fails_with(Expanded::of(blob), "ingle lnt upgrade"));
}

TEST(LntVersion1, RarerSpellingsAreRead) {
  const std::string totals =
      "S\"a\\'\\101\\x42\\q\"\nF12.9\n"  // STRING and FLOAT
      "C\1b\x8B\2\0\0\0\xFF\0"s          // SHORT_BINBYTES and LONG4
      "\x8D\1\0\0\0\0\0\0\0c\x8A\0"s     // BINUNICODE8 and an empty LONG1
      "T\1\0\0\0dJ\0\0\1\0r\xFF\0\0\0"s  // BINSTRING, BININT and LONG_BINPUT
      "Ve\\\\u\xE9\nj\xFF\0\0\0N0(N1\x88"s
      "20"
      "0";  // LONG_BINGET, POP, POP_MARK and DUP
  const Index index = must(read(profile_with(totals, ""))).index;
  EXPECT_EQ(index.disassembly_format, "raw");
  EXPECT_EQ(index.counters,
            (std::vector<Total>{{"a'AB\\q", 12}, {"b", 255}, {"c", 0}, {"d", 65536}, {"e\\\\ué", 65536}}));
}

TEST(LntVersion1, NothingIsImportedOrCalled) {
  for (const char opcode : "c\x93Rbio\x81\x92\x82\x83\x84PQ"s) {
    EXPECT_TRUE(fails_with(read("}"s + opcode + "module\nname\n."), "at byte 1: the opcode"));
    EXPECT_TRUE(fails_with(read("}"s + opcode + "module\nname\n."), "would import or call code"));
  }
}

TEST(LntVersion1, MalformedPicklesAreRefused) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "at byte 0: it is cut off"},
      {".", "the stack is empty"},
      {"}(.", "the stack is empty"},
      {"NN(\x86.", "the stack is empty"},
      {"]e.", "there is no mark"},
      {"}Na.", "a value of another kind"},
      {")Na.", "a value of another kind"},
      {"(Nd.", "a key has no value"},
      {"h\5.", "the memo has no such value"},
      {"Nr\xFF\xFF\xFF\x7F.", "a key of the memo is out of range"},
      {"\x80\6}.", "newer than 5"},
      {"\x8F.", "the opcode 0x8f is not one of"},
      {"\x8D" + std::string(8, '\xFF'), "cut off"},
      {"\x95" + std::string(8, '\x7F') + "}.", "cut off"},
      {"\x8A\x09" + std::string(9, '\1'), "over 64 bits"},
      {"L18446744073709551616L\n.", "over 64 bits"},
      {"Fabc\n.", "a float is malformed"},
      {"S'open\n.", "a string is malformed"},
      {"V\\u12\n.", "a string is malformed"},
      {repeated("(", 101), "the nesting is over the limit"},
      {"N" + repeated("2", kMaxPickleStack), "the stack is over the limit"},
  };
  for (const auto& [pickle, message] : cases) EXPECT_TRUE(fails_with(read(pickle), message)) << message;
}

TEST(LntVersion1, OtherShapesAreRefused) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"].", "the profile must be a dictionary"},
      {"}.", "must have \"counters\" and \"functions\""},
      {"(NNd.", "a key must be a string"},
      {profile_with("S'\\xff'\nI1\n", ""), "a key must be UTF-8"},
      {profile_with("Va\nI-1\n", ""), "a total must be from 0"},
      {profile_with("Va\nFnan\n", ""), "a counter must be a number"},
      {profile_with("Va\nI01\n", ""), "a counter must be a number"},
      {function_with("((}I1\nll"), "an instruction must be a list of its counters, address and text"},
      {function_with("((}J\xFF\xFF\xFF\xFFV\nll"),
       "an address must be a whole number of 0 or more, in the function \"f\""},
      {function_with("]p0\ng0\nag0\nag0\na"), "an address must be"},  // It holds itself.
      {repeated("]", 500'000) + repeated("a", 499'999) + ".", "must be a dictionary"},
  };
  for (const auto& [pickle, message] : cases) EXPECT_TRUE(fails_with(read(pickle), message)) << message;
}

TEST(LntVersion1, TheMemoCannotMultiplyWithoutEnd) {
  const std::string row = "(}I0\nV" + std::string(1000, 'x') + "\nlp0\n";
  std::string functions = "Vf\n(Vdata\n(" + row + repeated("g0\n", 1000) + "ldp1\n";
  for (int i = 0; i < 10'000; ++i) functions += fmt::format("V{}\ng1\n", i);
  EXPECT_TRUE(fails_with(read(profile_with("", functions)), "pickle: what it holds is over the limit"));
}

TEST(LntVersion1, ExpansionAndMemoryAreCapped) {
  const std::string blob = zlib_of(repeated("]0", 100'000));
  EXPECT_TRUE(fails_with(read_version1(blob, {.max_expanded_bytes = 1000}), "the expanded profile is over the limit"));
  EXPECT_TRUE(fails_with(read_version1(blob, {.max_model_bytes = kMiB}), "what it holds is over the limit"));
}

TEST(LntVersion1, EveryPrefixAndChangedBitGivesAResultOrTheError) {
  for (const std::string& blob : recorded_blobs()) {
    Budget budget(kMiB);
    Expansion pickle;
    must(expand_zlib("", blob, budget, pickle));
    for_each_damage(pickle.bytes(), {1, 2, 4, 8, 16, 32, 64, 128}, [&](std::string_view damaged) {
      const Result<Document> read = read_pickled_profile(damaged, {});
      ASSERT_TRUE(read ? damaged.size() == pickle.bytes().size() : read.error().message.starts_with("pickle: "));
    });
    for (size_t size = 0; size < blob.size(); ++size) ASSERT_FALSE(read_document(blob.substr(0, size), kOwnFile));
  }
}

}  // namespace
}  // namespace ingle::testing
