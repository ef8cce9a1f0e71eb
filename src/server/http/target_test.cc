#include "server/http/target.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

namespace ingle {
namespace {

using Fields = Request::Fields;

TEST(TargetTest, TellsAnEmptyParameterFromAnAbsentOne) {
  EXPECT_TRUE(request_for("GET", "/a?function=").has_parameter("function"));
  EXPECT_TRUE(request_for("GET", "/a?x=1&function").has_parameter("function"));
  EXPECT_FALSE(request_for("GET", "/a?functions=f").has_parameter("function"));
  EXPECT_EQ(request_for("GET", "/a?").parameters, Fields());
}

TEST(TargetTest, DecodesAQueryOnce) {
  const Request request = request_for("GET", "/a%2Fb?f=a+b%2B%2541=?&&f=second&%67=%zz%-1%4");
  EXPECT_EQ(request.path, "/a%2Fb");
  EXPECT_EQ(request.parameters, (Fields{{"f", "a b+%41=?"}, {"g", "%zz%-1%4"}}));
}

TEST(TargetTest, APlaceholderIsOneSegment) {
  EXPECT_EQ(match_path("/", "/"), Fields());
  EXPECT_EQ(match_path("/s/{suite}/runs", "/s/a%2Fb/r%75ns"), (Fields{{"suite", "a/b"}}));
  for (const char* path : {"", "*", "/", "/s//runs", "/s/a/b/runs", "/s/a", "/s/a/runs/", "/s/a%2Fruns", "s/a/runs"}) {
    EXPECT_EQ(match_path("/s/{suite}/runs", path), std::nullopt) << path;
  }
}

TEST(TargetTest, TheRestOfAPathIsDecodedOnce) {
  const auto name = [](const std::string& rest) { return match_path("/f/{name...}", "/f/" + rest).value().at("name"); };
  EXPECT_EQ(name("a/b%2Fc%2f/d"), "a/b/c//d");
  EXPECT_EQ(name("operator+%252F"), "operator+%2F");
  EXPECT_EQ(name("operator%"), "operator%");
  for (int byte = 0; byte < 256; ++byte) {
    EXPECT_EQ(name(fmt::format("%{:02x}", byte)), std::string(1, static_cast<char>(byte)));
  }
  EXPECT_EQ(match_path("/f/{name...}", "/f/"), std::nullopt);
  EXPECT_EQ(match_path("/f/{name...}", "/f"), std::nullopt);
}

}  // namespace
}  // namespace ingle
