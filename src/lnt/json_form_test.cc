#include <gtest/gtest.h>

#include "base/gzip.h"
#include "base/testing/data.h"
#include "base/testing/results.h"
#include "lnt/reader.h"
#include "lnt/testing/documents.h"

namespace ingle::testing {
namespace {

using namespace lnt;

std::string gzipped(std::string_view text) { return std::string(Gzip().compress(text)); }

std::string with_functions(const std::string& functions) {
  return R"({"disassembly_format": "raw", "counters": {"a": 9, "b": 9}, "functions": [)" + functions + "]}";
}

std::string with_instructions(const std::string& instructions) {
  return with_functions(R"({"name": "f", "instructions": [)" + instructions + "]}");
}

std::string with_counters(const std::string& counters) {
  return with_instructions(R"({"address": 0, "counters": {"a": 1}, "text": ""}, {"address": 1, "counters": )" +
                           counters + R"(, "text": ""})");
}

std::string list_of(size_t count, const std::function<std::string(size_t)>& item) {
  std::string list;
  for (size_t i = 0; i < count; ++i) list += (i == 0 ? "" : ",") + item(i);
  return list;
}

TEST(LntJson, FunctionsAreTheSumsOfTheirInstructions) {
  const std::string blob = data_file("lnt/counts.json.gz");
  const Document expected{
      .index = {.counters = {{"cycles", 1000}}, .functions = {{"empty"}, {"sum", {{"cycles", 600.5}}, 3}}},
      .code = {{}, {{"cycles"}, {{16, "\tadd", {500}}, {20, "\tb.ne\t10", {0}}, {24, "\tret", {100.5}}}}}};
  EXPECT_TRUE(check_submission(blob));
  EXPECT_EQ(must(read_document(blob)), expected);
  EXPECT_EQ(must(must(Expanded::of(blob)).code(1)), expected.code[1]);
}

TEST(LntJson, KeysComeInAnyOrderAndNumbersAreExact) {
  const Document document = must(read_document(R"({"functions": [{"instructions": [
      {"text": "\u00e9", "counters": {"b": 16777217, "a": 1}, "address": 18446744073709551615}], "name": "f"}],
      "counters": {"b": 18446744073709551615, "a": 12.0}, "disassembly_format": ""})"));
  EXPECT_EQ(document.index.counters, (std::vector<Total>{{"a", 12}, {"b", UINT64_MAX}}));
  EXPECT_EQ(document.code[0], (Code{{"a", "b"}, {{UINT64_MAX, "é", {1, 16'777'217}}}}));
  EXPECT_EQ(document.index.units, Units::kCounts);
}

TEST(LntJson, EachRuleIsChecked) {
  const std::string f = R"({"name": "f", "instructions": []})";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "JSON: it is empty"},
      {"[]", "JSON: it must be an object"},
      {"{", "malformed or cut off"},
      {"{\"\xFF\": 1}", "not UTF-8"},
      {std::string(2000, '[') + std::string(2000, ']'), "nested too deeply"},
      {R"({"counters": {}, "functions": []})", "the key \"disassembly_format\" is missing"},
      {R"({"version": 3})", "the key \"version\" does not belong here"},
      {R"({"counters": {}, "counters": {}})", "the key \"counters\" is there twice"},
      {R"({"disassembly_format": "", "counters": {"a": 1.5}, "functions": []})",
       "JSON, counters.a: it must be a whole"},
      {R"({"disassembly_format": "", "counters": {"": 1}, "functions": []})", "a name is empty"},
      {with_functions(f + "," + f), "JSON, functions: the name \"f\" is there twice"},
      {with_functions(R"({"name": "", "instructions": []})"), "JSON, functions[0]: a name is empty"},
      {with_functions(R"({"name": "\u0000", "instructions": []})"), "JSON, functions[0].name: it holds a NUL"},
      {with_functions(R"({"name": "f", "instructions": null})"), "functions[0].instructions: it must be a list"},
      {with_instructions(R"({"address": -1, "counters": {}, "text": ""})"), "instructions[0].address: it must be"},
      {with_instructions(R"({"address": 1, "counters": {}, "text": 1})"), "text: it must be a string"},
      {with_instructions(R"({"address": 1, "counters": {"c": 1}, "text": ""})"), "\"c\" is not among the profile's"},
      {with_counters(R"({"a": -1})"), "JSON, functions[0].instructions[1].counters.a: it must be a number from 0"},
      {with_counters(R"({"a": true})"), "it must be a number"},
      {with_counters(R"({"a": 1, "a": 1})"), "a counter is there twice"},
      {with_counters(R"({"b": 1})"), "the same as those of the function's first instruction"},
      {with_counters("{}"), "the same as those"},
  };
  for (const auto& [text, message] : cases)
    EXPECT_TRUE(fails_with(check_submission(gzipped(text)), message)) << message;
}

TEST(LntJson, EachCapAdmitsItsNumberAndNoMore) {
  const std::vector<std::pair<uint64_t, std::function<std::string(size_t)>>> caps = {
      {kMaxJsonBytes, [](size_t n) { return with_functions(std::string(n - with_functions("").size(), ' ')); }},
      {kMaxJsonNameBytes,
       [](size_t n) { return with_functions(R"({"instructions": [], "name": ")" + std::string(n, 'x') + "\"}"); }},
      {kMaxJsonFunctions,
       [](size_t n) {
         return with_functions(
             list_of(n, [](size_t i) { return R"({"instructions": [], "name": ")" + std::to_string(i) + "\"}"; }));
       }},
      {kMaxJsonInstructions, [](size_t n) {
         return with_instructions(list_of(n, [](size_t) { return R"({"address": 0, "counters": {}, "text": ""})"; }));
       }}};
  for (const auto& [cap, make] : caps) {
    EXPECT_TRUE(check_submission(gzipped(make(cap)))) << cap;
    EXPECT_TRUE(fails_with(check_submission(gzipped(make(cap + 1))), "limit of " + std::to_string(cap)));
  }
  EXPECT_TRUE(fails_with(check_submission("\x1F\x8B" + std::string(kMaxJsonGzipBytes, 'x')), "limit of 4194304"));
}

TEST(LntJson, ASubmissionIsExactlyOneGzipMember) {
  const std::string blob = data_file("lnt/counts.json.gz");
  EXPECT_TRUE(fails_with(check_submission(blob + gzipped("")), "followed by more"));
  EXPECT_TRUE(fails_with(check_submission(blob + '\0'), "followed by more"));
  EXPECT_TRUE(fails_with(check_submission(with_functions("")), "compress it with gzip"));
  const Document whole = must(read_document(blob));
  for_each_damage(blob, {0x01, 0x80}, [&](std::string_view damaged) {
    const Result<Document> read = read_document(damaged);
    ASSERT_TRUE(read ? damaged.size() == blob.size() && *read == whole : read.error().fault == Fault::kBadInput);
  });
}

}  // namespace
}  // namespace ingle::testing
