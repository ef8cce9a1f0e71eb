#include "query/selector.h"

#include <algorithm>

#include "base/testing/results.h"

namespace ingle {
namespace {

using testing::fails_with;
using testing::must;

bool matches(std::string_view selector) {
  const Labels labels = {{"service_name", "shop"}, {"node", "n12"}, {"k8s.pod", "a\"b\\é"}, {"two words", "x"}};
  const Selector reread = must(Selector::parse(must(Selector::parse(selector)).text()));
  return std::all_of(reread.matchers.begin(), reread.matchers.end(), [&](const LabelMatcher& matcher) {
    return matcher.matches(matcher.name == kProfileNameLabel ? "memory" : label_value(labels, matcher.name));
  });
}

TEST(Selector, HasPrometheusOperators) {
  for (const char* yes : {"", "{}", R"({node="n12"})", R"( { node != 'n1' , service_name = `shop` , } )",
                          R"({node=~"n\d+"})", R"({node!~"n1"})", R"({zone=""})", R"({__name__="memory"})"}) {
    EXPECT_TRUE(matches(yes)) << yes;
  }
  for (const char* no : {R"({node="n1"})", R"({node=~"n1|2"})", R"({zone!=""})", R"({node="n12",node="n3"})"}) {
    EXPECT_FALSE(matches(no)) << no;
  }
}

TEST(Selector, ReachesAnyNameAndValue) {
  EXPECT_TRUE(matches(R"({k8s.pod="a\"b\\\u00e9","two words"="\x78"})"));
  EXPECT_TRUE(matches("{k8s.pod=`a\"b\\é`}"));
}

TEST(Selector, KnowsWhenItNamesOneService) {
  EXPECT_EQ(must(Selector::parse(R"({node="a",service_name="shop"})")).service(), "shop");
  EXPECT_EQ(must(Selector::parse(R"({service_name!="shop",service_name=~"s.*"})")).service(), "");
}

TEST(Selector, PointsAtAMistake) {
  EXPECT_TRUE(fails_with(Selector::parse("shop"), R"(at character 1, "shop": expected {)"));
  EXPECT_TRUE(fails_with(Selector::parse("{node=n1}"), R"(at character 7, "n1}": expected a value in quotes)"));
  EXPECT_TRUE(fails_with(Selector::parse(R"({a="1" b="2"})"), "at character 8"));
  EXPECT_TRUE(fails_with(Selector::parse(R"({a="1")"), "at its end: expected , or }"));
  EXPECT_TRUE(fails_with(Selector::parse(R"({a="1\)"), "never closed"));
  EXPECT_TRUE(fails_with(Selector::parse(R"({a=~"("})"), "bad regular expression"));
  EXPECT_TRUE(fails_with(Selector::parse("{}x"), "nothing after }"));
}

}  // namespace
}  // namespace ingle
