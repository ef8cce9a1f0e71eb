#include "runs/submission.h"

#include <gtest/gtest.h>

#include <random>

#include "base/testing/results.h"
#include "runs/base64.h"
#include "runs/values.h"

namespace ingle::runs {
namespace {

using testing::fails_with;
using testing::must;

constexpr std::string_view kBody = R"({"format_version": "5", "uuid": "550E8400-E29B-41D4-A716-446655440000",
  "machine": {"name": "m", "tracked": false, "fields": {"os": "linux", "gone": null, "smt": true}},
  "commit": {"value": "c", "ordinal": 8.0, "tag": "v\u00e9"}, "run_parameters": {"a": [1.50, {"b": null}], "c": "\""},
  "tests": [{"name": "z", "time": [1.5, -2], "size": 18446744073709551615, "profile": "Ag\nE="}, {"name": "a"}]})";

TEST(Base64, ReadsEachLengthOfPaddingAndSkipsWhiteSpace) {
  EXPECT_EQ(must(decode_base64("")), "");
  EXPECT_EQ(must(decode_base64("Zg==")), "f");
  EXPECT_EQ(must(decode_base64("Zm8=")), "fo");
  EXPECT_EQ(must(decode_base64(" Zm\r\n9v\t+/8\f=\n")), "foo\xFB\xFF");
  EXPECT_EQ(must(decode_base64("Zg=\n=")), "f");
}

TEST(Base64, RefusesAllElse) {
  for (const char* text : {"Z", "Zg", "Zg=", "Z===", "====", "Zg===", "Zg=a", "Zm8=Zm8=", "Zm9v=", "-_-_", "Zm9\xC3"})
    EXPECT_TRUE(fails_with(decode_base64(text), "not base64")) << text;
  EXPECT_TRUE(fails_with(decode_base64("Zm9v*"), "\"*\" cannot stand at byte 4"));
}

TEST(Submission, KeepsEveryValueExactly) {
  const Submission submission = must(read_submission(kBody));
  const NewRun& run = submission.run;
  EXPECT_EQ(run.uuid, "550e8400-e29b-41d4-a716-446655440000");
  EXPECT_FALSE(run.machine.tracked);
  EXPECT_TRUE(run.machine.fields == (Fields{{"os", std::string("linux")}, {"smt", true}}));
  EXPECT_EQ(run.commit.ordinal, 8);
  EXPECT_EQ(run.commit.tag, "vé");
  EXPECT_EQ(run.parameters, R"({"a":[1.50,{"b":null}],"c":"\""})");
  EXPECT_EQ(submission.blobs, std::vector<std::string>{"\x02\x01"});
  ASSERT_EQ(run.tests.size(), 2);
  EXPECT_EQ(run.tests[0].repetitions(), 1);
  const runs::Test stored = must(decode_test("z", encode_metrics(run.tests[1])));
  EXPECT_TRUE(stored.metrics.at("time") == (std::vector<Value>{1.5, int64_t{-2}}));
  EXPECT_TRUE(stored.metrics.at("size") == std::vector<Value>{UINT64_MAX});
  EXPECT_TRUE(must(decode_fields(encode_fields(run.machine.fields))) == run.machine.fields);
}

TEST(Submission, RefusesJsonThatIsNotWellFormed) {
  for (const char* text : {"{,}", "{\"a\"}", "{\"a\":}", "{\"a\":1,}", "{\"a\":[1,]}", "{\"a\":[1 2]}", "{\"a\":[}",
                           "{}}", "{\"a\":01}", "{\"a\":1.}", "{\"a\":tru}", "{\"a\":1e999}", "{\"a\":\"\\ud800\"}",
                           "{a:1}", "{\"a\":{}", "{\"a\":null null}", "{\"a\":[null}]}", "{\"a\":true:1}"})
    EXPECT_FALSE(parse_json_object(text)) << text;
  EXPECT_TRUE(fails_with(parse_json_object("{\"a\": [1, nul]}"), "near byte 10"));
}

// What is taken has parameters that are JSON, since they go into answers as they are.
TEST(Submission, IsReadOrRefusedWhateverIsChanged) {
  constexpr std::string_view kBytes = "{}[],:\"\\ 0-.enu\xFF";
  std::mt19937 random(1);
  for (int round = 0; round < 20'000; ++round) {
    std::string text(kBody);
    for (uint64_t changes = 1 + random() % 3; changes > 0; --changes) {
      const size_t at = random() % text.size();
      const uint64_t removed = random() % 3;
      text.replace(at, removed, random() % 2, kBytes[random() % kBytes.size()]);
    }
    const Result<Submission> submission = read_submission(text);
    if (!submission) {
      ASSERT_EQ(submission.error().fault, Fault::kBadInput) << text;
    } else {
      ASSERT_EQ(must(parse_json_object(submission->run.parameters)).root.serialize(), submission->run.parameters);
    }
  }
}

TEST(Values, DamageIsNoticed) {
  const std::string bytes = encode_fields({{"os", std::string("linux")}, {"ghz", 2.5}});
  for (size_t i = 0; i < bytes.size(); ++i) {
    std::string changed = bytes;
    changed[i] ^= 1;
    EXPECT_TRUE(fails_with(decode_fields(changed), "damaged"));
    EXPECT_TRUE(fails_with(decode_fields(bytes.substr(0, i)), "damaged"));
  }
}

}  // namespace
}  // namespace ingle::runs
