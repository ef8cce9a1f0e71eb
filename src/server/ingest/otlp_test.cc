#include "server/ingest/otlp.h"

#include <fmt/core.h>

#include "base/testing/results.h"
#include "formats/pprof.h"
#include "formats/testing/otlp_writer.h"
#include "store/testing/uploads.h"

namespace ingle::testing {
namespace {

class OtlpRouteTest : public ::testing::Test {
 protected:
  OtlpRouteTest() { add_otlp_route(routes_, intake_); }

  Result<Response> post(const std::string& body, const std::string& type, Request::Fields parameters = {}) {
    return routes_[0].handle({.parameters = std::move(parameters), .headers = {{"content-type", type}}, .body = body});
  }
  Result<Response> post_json(const std::string& body) { return post(body, "application/json"); }

  Stacks stored() { return must(stored_stacks(*store_)); }
  std::string problems() { return intake_.ledger().json(std::string(kDefaultTenant)); }

 private:
  Metrics metrics_;
  TestStore store_;
  Intake intake_{*store_, {}, metrics_};
  Routes routes_;
};

constexpr const char* kProtobuf = "application/x-protobuf";

std::string otlp_of(const Stacks& stacks, const OtlpOptions& options = {}) {
  Profile profile = profile_of(stacks);
  profile.metadata = {.time = kEpoch, .duration = kSecond, .period = {"cpu", "nanoseconds", 1}};
  const std::string pprof = write_pprof(profile);
  return write_otlp(must(pprof::parse(pprof)), options);
}

std::string cpu_profile(const std::string& samples, Nanos time = kEpoch) {
  return fmt::format(R"({{"sampleType": {{"typeStrindex": 1, "unitStrindex": 2}}, "timeUnixNano": "{}",
                         "periodType": {{"typeStrindex": 1, "unitStrindex": 2}}, "samples": [{}]}})",
                     time, samples);
}

// Stack 1 is "f". Attribute 1 names the service "cart". Most locations are unused, as by one process of a machine.
std::string message_of(const std::string& profiles) {
  std::string unused;
  for (int i = 0; i < 100; ++i) unused += ",{}";
  return R"({"resourceProfiles": [{"resource": {"attributes": [{"key": "service.name", "value": {"stringValue": "shop"}}]},
             "scopeProfiles": [{"profiles": [)" +
         profiles + R"(]}]}],
             "dictionary": {"stringTable": ["", "cpu", "ns", "f", "service.name"], "functionTable": [{}, {"nameStrindex": 3}],
             "attributeTable": [{}, {"keyStrindex": 4, "value": {"stringValue": "cart"}}],
             "stackTable": [{}, {"locationIndices": [101]}],
             "locationTable": [{})" +
         unused + R"(, {"lines": [{"functionIndex": 1}]}]}})";
}

const std::string kSample = R"({"stackIndex": 1, "values": [5]})";

TEST_F(OtlpRouteTest, RandomProfilesOfEachReleaseAddUpAndResendsDoNot) {
  std::mt19937 random(2);
  Stacks expected = {{"foo()", 12}};
  for (int i = 0; i < 12; ++i) {
    Stacks stacks = random_stacks(random, 80);
    for (const auto& [stack, value] : stacks) expected[stack] += value;
    stacks["_Z3foov"] = 1;
    const std::string body = otlp_of(stacks, {.release = 8 + i % 4, .packed = i % 3 != 0});
    for (int attempt = 0; attempt < 2; ++attempt) EXPECT_EQ(must(post(body, kProtobuf)).body, "");
  }
  EXPECT_EQ(stored(), expected);
}

TEST_F(OtlpRouteTest, EqualProfilesOfOneMessageBothCount) {
  EXPECT_EQ(must(post_json(message_of(cpu_profile(kSample) + "," + cpu_profile(kSample)))).body, "{}");
  EXPECT_EQ(stored(), (Stacks{{"f", 10}}));
}

TEST_F(OtlpRouteTest, SamplesMayNameTheirService) {
  must(post_json(message_of(cpu_profile(kSample + R"(, {"stackIndex": 1, "attributeIndices": [1], "values": [-2]})"))));
  EXPECT_EQ(stored(), (Stacks{{"f", 3}}));
  EXPECT_NE(problems().find(R"("service":"cart")"), std::string::npos) << problems();
  EXPECT_EQ(problems().find(R"("service":"shop")"), std::string::npos) << problems();
}

TEST_F(OtlpRouteTest, WhatIsLostIsCountedInTheAnswer) {
  const std::string damaged = cpu_profile(kSample + R"(, {"stackIndex": 2, "values": [1]})");
  const std::string expired = cpu_profile(kSample, kEpoch - 400 * kDay);
  const std::string answer = must(post_json(message_of(damaged + "," + cpu_profile(kSample) + "," + expired))).body;
  for (const char* part : {R"("rejectedProfiles":"2")", "profile 1: a sample refers to stack 2", "retention"})
    EXPECT_NE(answer.find(part), std::string::npos) << answer;
  EXPECT_EQ(stored(), (Stacks{{"f", 5}}));
  EXPECT_TRUE(fails_with(post_json(message_of(damaged)), "stack 2"));
}

TEST_F(OtlpRouteTest, ALayoutThatIsNamedWronglyLosesNothingInSilence) {
  const std::string body = otlp_of({{"f", 7}}, {.release = 9});
  EXPECT_TRUE(fails_with(post(body, kProtobuf, {{"layout", "1.10"}}), "attribute 7"));
  EXPECT_TRUE(fails_with(post(otlp_of({{"f", 7}}), kProtobuf, {{"layout", "1.9"}}), "in the layout of OTLP 1.10"));
  EXPECT_TRUE(fails_with(post(body, kProtobuf, {{"layout", "2"}}), "none of"));
  must(post(body, kProtobuf, {{"layout", "1.8"}}));
  EXPECT_EQ(stored(), (Stacks{{"f", 7}}));
}

TEST_F(OtlpRouteTest, AnEmptyRequestSucceedsAndAnotherKindDoesNot) {
  EXPECT_EQ(must(post("", kProtobuf)).content_type, kProtobuf);
  EXPECT_EQ(must(post_json("{}")).body, "{}");
  EXPECT_TRUE(fails_with(post_json(R"({"resourceSpans": []})"), "resourceSpans"));
  EXPECT_TRUE(fails_with(post_json("[]"), "no JSON object"));
  EXPECT_TRUE(fails_with(post_json(message_of("") + "\n" + message_of(cpu_profile(kSample))), "one message in each"));
  EXPECT_FALSE(post("main;f 12\n", "text/plain"));
}

TEST_F(OtlpRouteTest, BadTextAndAMissingServiceAreReported) {
  const std::string body = otlp_of({{"f\xff", 7}}, {.service = ""});
  const std::string answer = must(post(body, kProtobuf)).body;
  for (const char* part : {"not UTF-8", "unknown_service"}) EXPECT_NE(answer.find(part), std::string::npos) << answer;
  EXPECT_EQ(must(post(body, kProtobuf, {{"service", "shop"}})).body.find("unknown_service"), std::string::npos);
}

}  // namespace
}  // namespace ingle::testing
