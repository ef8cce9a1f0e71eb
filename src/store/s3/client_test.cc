#include "store/s3/client.h"

#include <future>

#include "base/testing/results.h"
#include "store/s3/objects.h"
#include "store/s3/xml.h"
#include "store/testing/fake_s3.h"
#include "store/testing/noise.h"

namespace ingle::s3 {
namespace {

using testing::fails_with;
using testing::FakeS3;
using testing::must;

constexpr std::string_view kOddPrefix = "a b+c=d&e%2F/é <'\">?#~*:;,@$";

Result<Settings> settings_of(std::string_view url, Fields variables = {}) {
  variables.try_emplace("AWS_ACCESS_KEY_ID", "id");
  variables.try_emplace("AWS_SECRET_ACCESS_KEY", "secret");
  return settings_from_environment(url, [&](const char* name) { return std::string_view(variables[name]); });
}

std::string url_of(std::string_view url, const Fields& variables = {}, const Request& request = {.key = "k"}) {
  const Settings settings = must(settings_of(url, variables));
  return sign(request, settings, settings.region, 0).url;
}

TEST(S3Settings, GiveTheAddress) {
  EXPECT_EQ(url_of("s3://shop"), "https://shop.s3.us-east-1.amazonaws.com/k");
  EXPECT_EQ(url_of("s3://shop/", {}, {}), "https://shop.s3.us-east-1.amazonaws.com/");
  EXPECT_EQ(url_of(" S3://shop/a b/c//\n", {{"AWS_REGION", "eu-west-1\r\n"}, {"AWS_DEFAULT_REGION", "other"}}),
            "https://shop.s3.eu-west-1.amazonaws.com/a%20b/c/k");
  EXPECT_EQ(url_of("s3://with.dot/p", {{"AWS_DEFAULT_REGION", "cn-north-1"}}),
            "https://s3.cn-north-1.amazonaws.com.cn/with.dot/p/k");
  EXPECT_EQ(url_of("s3://Old_Name"), "https://s3.us-east-1.amazonaws.com/Old_Name/k");
  EXPECT_EQ(
      url_of("s3://shop", {{"AWS_ENDPOINT_URL", "http://other"}, {"AWS_ENDPOINT_URL_S3", "HTTPS://S.test:443/v1/"}}),
      "https://s.test/v1/shop/k");
  EXPECT_EQ(url_of("s3://shop", {{"AWS_ENDPOINT_URL", "http://[::1]:8080"}}, {}), "http://[::1]:8080/shop");
  EXPECT_EQ(url_of("s3://shop", {{"AWS_ENDPOINT_URL", "http://s.test:81"}, {"INGLE_S3_ADDRESSING", "virtual"}}),
            "http://shop.s.test:81/k");
}

TEST(S3Settings, NameTheirMistakesButNoSecret) {
  EXPECT_TRUE(fails_with(settings_of("https://s.test/shop"), "s3://BUCKET/PREFIX"));
  EXPECT_TRUE(fails_with(settings_of("s3://"), "not the name of a bucket"));
  EXPECT_TRUE(fails_with(settings_of("s3://shop/a/../b"), "a part that is empty, . or .."));
  EXPECT_TRUE(fails_with(settings_of("s3://shop//a"), "a part that is empty"));
  EXPECT_TRUE(fails_with(settings_of("s3://shop/" + std::string(801, 'x')), "longer than 800"));
  EXPECT_TRUE(
      fails_with(settings_of("s3://shop", {{"AWS_SECRET_ACCESS_KEY", " "}}), "AWS_SECRET_ACCESS_KEY is not set"));
  EXPECT_TRUE(fails_with(settings_of("s3://shop", {{"AWS_REGION", "a.test/"}}), "no region"));
  EXPECT_TRUE(fails_with(settings_of("s3://shop", {{"AWS_ENDPOINT_URL", "s.test:9000"}}), "AWS_ENDPOINT_URL must be"));
  EXPECT_TRUE(fails_with(settings_of("s3://shop", {{"AWS_CA_BUNDLE", "/no/such"}}), "does not exist"));
  for (const Result<Settings>& wrong : {settings_of("s3://id:hidden/x@shop"), settings_of("http://id:hidden@s.test"),
                                        settings_of("s3://shop", {{"AWS_ENDPOINT_URL", "http://id:hidden@s.test"}}),
                                        settings_of("s3://shop", {{"AWS_SESSION_TOKEN", "hidden\nx-more: 1"}})}) {
    ASSERT_FALSE(wrong);
    EXPECT_FALSE(fails_with(wrong, "hidden"));
  }
}

// The keys and signatures are those of the examples in S3's API reference.
TEST(S3Signing, AgreesWithAws) {
  const Settings settings{.bucket = "examplebucket",
                          .host = "s3.amazonaws.com",
                          .virtual_hosted = true,
                          .credentials = {"AKIAIOSFODNN7EXAMPLE", "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY"}};
  const auto signature = [&](const Request& request) {
    const std::string header = sign(request, settings, "us-east-1", 1'369'353'600 * kSecond).headers["authorization"];
    return header.substr(header.rfind('=') + 1);
  };
  EXPECT_EQ(signature({.key = "test.txt", .headers = {{"range", "bytes=0-9"}}}),
            "f0e8bdb87c964420e857bd35b5d6ed310bd44f0170aba48dd91039c6036bdb41");
  EXPECT_EQ(signature({.query = {{"prefix", "J"}, {"max-keys", "2"}}}),
            "34b48302e7b5fa45bde8084f4b7868a86f0a534bc59db6670ed5711ef69dc6f7");
  EXPECT_EQ(signature({.query = {{"lifecycle", ""}}}),
            "fea454ca298b7da1c68078a5d1bdbfbbe0d65c699e0f91ac7a200a0136783543");
  const Fields headers = {{"date", "Fri, 24 May 2013 00:00:00 GMT"}, {"x-amz-storage-class", "REDUCED_REDUNDANCY"}};
  EXPECT_EQ(signature({"PUT", "test$file.text", {}, headers, "Welcome to Amazon S3."}),
            "98ad721746da40c64f1a55b78f14c238d841ea1380cd77a1b5971af0ece108bd");
}

TEST(S3Xml, ReadsTextsWithTheirEntities) {
  EXPECT_EQ(xml_texts("<R><KeyCount>3</KeyCount><Key>&lt;&#34;&#xE9;&amp;lt;</Key><Key>a&b;&#;&</Key><Key>cut", "Key"),
            (std::vector<std::string>{"<\"é&lt;", "a&b;&#;&"}));
}

std::vector<std::string> all_keys(Client& client, const std::string& start) {
  std::vector<std::string> keys;
  KeyPage page;
  do {
    page = must(client.list(start, page.next, 2));
    keys.insert(keys.end(), page.keys.begin(), page.keys.end());
  } while (!page.next.empty());
  return keys;
}

void try_objects(Client& client, const std::string& folder) {
  const std::vector<std::string> keys = {folder + "/1", folder + "/2 &+", folder + "/3", folder + "/4", folder + "/5"};
  for (const std::string& key : keys) must(client.put(key, key == keys[4] ? "" : "0123456789"));
  EXPECT_EQ(all_keys(client, folder + '/'), keys);
  EXPECT_EQ(must(client.get(keys[1], {2, 3})), "234");
  EXPECT_EQ(must(client.get(keys[1], {0, 1000})), "0123456789");
  EXPECT_EQ(must(client.get(keys[1], {8, 1000})), "89");
  EXPECT_EQ(must(client.get(keys[1], {10, 1})), "");
  EXPECT_TRUE(must(client.has(keys[4])));
  for (const std::string& key : keys) must(client.remove(key));
  must(client.remove(keys[0]));
  EXPECT_EQ(must(client.get(keys[0], {0, 1})), std::nullopt);
  EXPECT_TRUE(all_keys(client, folder + '/').empty());
}

void try_parts(Client& client) {
  const std::string first = testing::noise(5 * kMiB);
  const std::string upload = must(client.begin_upload("large"));
  const std::string tag = must(client.put_part("large", upload, 1, first));
  must(client.complete_upload("large", upload, {tag, must(client.put_part("large", upload, 2, "end"))}));
  must(client.abort_upload("large", upload));
  EXPECT_EQ(must(client.get("large", {first.size() - 2, 10})), first.substr(first.size() - 2) + "end");
  must(client.remove("large"));

  const std::string given_up = must(client.begin_upload("large"));
  must(client.abort_upload("large", given_up));
  EXPECT_TRUE(fails_with(client.put_part("large", given_up, 1, "late"), "NoSuchUpload"));
}

void try_all(const std::function<Settings(const std::string& prefix)>& settings) {
  Client odd(settings('/' + std::string(kOddPrefix) + random_name()), nullptr);
  try_objects(odd, "x");
  try_parts(odd);
  Client bare(settings(""), nullptr);
  try_objects(bare, random_name());
  must(bare.list("", "", 1));
}

TEST(S3Client, WorksWithTheFake) {
  FakeS3 server;
  try_all([&](const std::string& prefix) { return server.settings("s3://bucket" + prefix); });
}

TEST(S3Client, WorksWithARealServer) {
  const std::string bucket(environment_variable("INGLE_TEST_S3"));
  if (bucket.empty()) GTEST_SKIP() << "INGLE_TEST_S3 is not set";
  const Settings right = must(settings_from_environment(bucket));
  ASSERT_FALSE(right.host.empty()) << "AWS_ENDPOINT_URL is not set";
  try_all([&](const std::string& prefix) { return must(settings_from_environment(bucket + prefix)); });

  const auto with = [&](const std::function<void(Settings&)>& spoil) {
    Settings settings = right;
    spoil(settings);
    return Client(settings, nullptr).list("", "", 1);
  };
  EXPECT_TRUE(fails_with(with([](Settings& s) { s.credentials.secret += 'x'; }), "check AWS_SECRET_ACCESS_KEY"));
  EXPECT_TRUE(fails_with(with([](Settings& s) { s.credentials.key_id += 'x'; }), "the key in AWS_ACCESS_KEY_ID"));
  EXPECT_TRUE(fails_with(with([](Settings& s) { s.bucket += "-missing"; }), "has no bucket"));
}

class S3Faults : public ::testing::Test {
 protected:
  S3Faults() { server_.set_object("prefix/k", "0123456789"); }

  Result<std::optional<std::string>> get() { return client_.get("k", {2, 3}); }

  FakeS3 server_;
  Client client_{server_.settings(), nullptr};
};

TEST_F(S3Faults, WhatMayPassIsTriedAgain) {
  const Fields range = {{"Content-Range", "bytes 2-4/10"}};
  for (const Answer& fault :
       {FakeS3::error(500, "InternalError"), FakeS3::error(503, "SlowDown"), FakeS3::error(400, "RequestTimeout"),
        FakeS3::error(200, "InternalError"), Answer{502}, Answer{0}, Answer{206, range, "234", false},
        Answer{206, range, "23"}, Answer{206, {{"Content-Range", "bytes 0-2/10"}}, "012"}}) {
    server_.answer_next({fault});
    EXPECT_EQ(must(get()), "234");
    EXPECT_EQ(server_.take_heard().size(), 2);
  }
  server_.answer_next(std::deque(4, FakeS3::error(503, "SlowDown")));
  EXPECT_EQ(must(get()), "234");
}

TEST_F(S3Faults, AnErrorInA200IsNoSuccess) {
  const std::string upload = must(client_.begin_upload("k"));
  const std::string tag = must(client_.put_part("k", upload, 1, "new"));
  Answer late_error = FakeS3::error(200, "InternalError");
  late_error.body.insert(0, "  \n ");
  server_.answer_next({late_error, Answer{200, {}, "   "}});
  must(client_.complete_upload("k", upload, {tag}));
  EXPECT_EQ(server_.objects()["prefix/k"], "new");

  server_.meddle([&](const FakeS3::Heard&) { return late_error; });
  EXPECT_TRUE(fails_with(client_.put("k", "newer"), "failed to write in s3://bucket/prefix/ (InternalError)"));
}

TEST_F(S3Faults, OnlyS3CanSayThatAnObjectIsMissing) {
  server_.answer_next({Answer{404, {}, "<html>no route</html>"}, FakeS3::error(404, "NoSuchBucket")});
  EXPECT_TRUE(fails_with(get(), "does not answer as S3 does (HTTP status 404)"));
  EXPECT_TRUE(fails_with(get(), "has no bucket \"bucket\""));
  EXPECT_EQ(server_.take_heard().size(), 2);
}

TEST_F(S3Faults, AWholeObjectServesForARange) {
  server_.answer_next({Answer{200, {{"ETag", "x"}}, "0123456789"}});
  EXPECT_EQ(must(get()), "234");
}

TEST_F(S3Faults, AListingMustLeadOn) {
  server_.answer_next({Answer{200, {}, "<ListBucketResult><IsTruncated>true</IsTruncated></ListBucketResult>"}});
  EXPECT_TRUE(fails_with(client_.list("", ""), "no next page"));
}

TEST_F(S3Faults, TheRegionIsLearnt) {
  Answer moved = FakeS3::error(301, "PermanentRedirect");
  moved.headers["x-amz-bucket-region"] = "eu-west-1";
  const Answer malformed = FakeS3::error(400, "AuthorizationHeaderMalformed", "<Region>ap-east-1</Region>");
  for (const auto& [answer, scope] : {std::pair(moved, "/eu-west-1/s3/"), {malformed, "/ap-east-1/s3/"}}) {
    server_.answer_next({answer});
    must(get());
    must(get());
    EXPECT_NE(server_.take_heard().at(2).headers["authorization"].find(scope), std::string::npos);
  }
  server_.answer_next({Answer{307, {{"Location", "/bucket/elsewhere"}}}});
  EXPECT_TRUE(fails_with(get(), "is at another address; check AWS_REGION"));
  EXPECT_EQ(server_.take_heard().size(), 1);
}

TEST_F(S3Faults, TheServersClockIsLearnt) {
  Answer skewed = FakeS3::error(403, "RequestTimeTooSkewed");
  skewed.headers["Date"] = "Fri, 24 May 2013 07:00:30 GMT";
  server_.answer_next({skewed});
  must(get());
  must(get());
  EXPECT_TRUE(server_.take_heard().at(2).headers["x-amz-date"].starts_with("20130524T07"));
}

TEST_F(S3Faults, ASessionTokenIsSignedAndNeverShown) {
  Settings settings = server_.settings();
  settings.credentials.session_token = "made-up-token";
  Client client(settings, nullptr);
  server_.answer_next({FakeS3::error(403, "AccessDenied", "<Message>Not for made-up-token.</Message>"),
                       FakeS3::error(400, "ExpiredToken", "<Token-0>made-up-token</Token-0>")});
  EXPECT_TRUE(fails_with(client.put("k", "abc"),
                         "does not allow this key to write in s3://bucket/prefix/ (AccessDenied: Not for ***)"));
  EXPECT_TRUE(fails_with(client.put("k", "abc"), "AWS_SESSION_TOKEN has expired"));
  Fields headers = server_.take_heard().at(0).headers;
  EXPECT_EQ(headers["x-amz-security-token"], "made-up-token");
  EXPECT_NE(headers["authorization"].find(";x-amz-security-token,"), std::string::npos);
  EXPECT_EQ(headers["content-md5"], "kAFQmDzST7DWlj99KOF/cg==");
  EXPECT_EQ(headers["x-amz-content-sha256"], "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

TEST_F(S3Faults, AServerThatIsAwayIsLeftAloneUntilItAnswers) {
  server_.meddle([](const FakeS3::Heard&) { return Answer{503}; });
  EXPECT_TRUE(fails_with(get(), "HTTP status 503"));
  EXPECT_EQ(server_.take_heard().size(), 4);
  for (int i = 0; i < 100; ++i) EXPECT_TRUE(fails_with(get(), "HTTP status 503"));
  EXPECT_LT(server_.take_heard().size(), 50);
  server_.meddle({});
  EXPECT_TRUE(must(client_.probe("k")));
  EXPECT_EQ(must(get()), "234");
}

TEST_F(S3Faults, AFailedProbeEndsTheWaitOfOthers) {
  server_.set_silent(true);
  std::future<Status> put = std::async(std::launch::async, [&] { return client_.put("k", "x"); });
  server_.wait_until_heard(1);
  EXPECT_TRUE(fails_with(client_.probe("k"), "silent for 2s"));
  EXPECT_TRUE(fails_with(put.get(), "silent for 2s"));
}

TEST_F(S3Faults, StoppingEndsTheWaitForASilentServer) {
  server_.set_silent(true);
  std::future<Status> put = std::async(std::launch::async, [&] { return client_.put("k", "x"); });
  server_.wait_until_heard(1);
  client_.caller().hurry();
  EXPECT_TRUE(fails_with(put.get(), "this node is stopping"));
  EXPECT_TRUE(fails_with(get(), "this node is stopping"));
  EXPECT_EQ(server_.take_heard().size(), 1);
}

}  // namespace
}  // namespace ingle::s3
