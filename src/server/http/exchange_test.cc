#include "server/http/exchange.h"

#include "base/gzip.h"
#include "base/testing/results.h"

namespace ingle {
namespace {

class ExchangeTest : public ::testing::Test {
 protected:
  Exchange::Shared& shared() { return shared_; }

  Response post(const std::string& body, Request::Fields headers = {}, const std::string& path = "/echo") {
    Exchange exchange(shared_, {"POST", path, {}, std::move(headers)});
    exchange.receive(body);
    if (!exchange.answered()) exchange.handle();
    return exchange.take_response();
  }

 private:
  Metrics metrics_;
  Exchange::Shared shared_{
      {{"POST", "/echo", Lane::kUpload, [](const Request& request) { return Response{.body = request.body}; }},
       {"GET", "/page", Lane::kQuery, [](const Request&) { return Response(); }}},
      {.max_body_bytes = 10'000, .max_profile_bytes = 20'000, .max_buffered_bytes = 15'000},
      metrics_};
};

TEST_F(ExchangeTest, TellsAnUnknownPathFromAWrongMethod) {
  EXPECT_EQ(post("", {}, "/nothing").status, 404);
  EXPECT_EQ(post("", {}, "/page").body, R"({"error":{"code":"method_not_allowed","message":"/page takes GET"}})"
                                        "\n");
}

TEST_F(ExchangeTest, CapsABodyAndItsExpansion) {
  const Request::Fields gzipped = {{"content-encoding", "gzip"}};
  EXPECT_EQ(post(std::string(10'000, 'x')).status, 200);
  EXPECT_EQ(post(std::string(10'001, 'x')).status, 413);
  EXPECT_EQ(post(std::string(Gzip().compress(std::string(20'000, 'x'))), gzipped).body.size(), 20'000U);
  EXPECT_EQ(post(std::string(Gzip().compress(std::string(20'001, 'x'))), gzipped).status, 413);
  EXPECT_EQ(post("x", {{"content-encoding", "br"}}).status, 400);
  EXPECT_TRUE(Exchange(shared(), {"POST", "/echo", {}, {{"content-length", "10001"}, {"expect", "100-continue"}}})
                  .skips_body());
}

TEST_F(ExchangeTest, CapsAllBodiesTogether) {
  const std::string large(9000, 'x');
  {
    Exchange slow(shared(), {"POST", "/echo"});
    slow.receive(large);
    EXPECT_EQ(post(large).status, 503);
  }
  EXPECT_EQ(post(large).status, 200);
  EXPECT_EQ(shared().buffered_bytes, 0U);
}

TEST_F(ExchangeTest, CompressesForClientsThatAsk) {
  const std::string large(9000, 'x');
  EXPECT_EQ(post(large, {{"accept-encoding", "gzip;q=0"}}).body, large);
  const std::string compressed = post(large, {{"accept-encoding", "br, gzip"}}).body;
  Gzip gzip;
  EXPECT_TRUE(is_gzip(compressed));
  EXPECT_EQ(testing::must(gzip.expand(compressed, 9000)), large);
}

}  // namespace
}  // namespace ingle
