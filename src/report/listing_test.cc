#include "report/listing.h"

#include <gtest/gtest.h>

#include "base/testing/results.h"
#include "profile/testing/stacks.h"

namespace ingle {
namespace {

struct Example {
  Summary summary;
  Listing listing;
  ListingSources sources;

  // Lists "f", with `code` as its source.
  Example(const testing::Stacks& stacks, std::string_view code) {
    const Profile profile = testing::profile_of(stacks);
    summary = summarize(profile, profile.columns[0]);
    listing = testing::must(list_lines(profile, profile.columns[0], "^f", 0));
    const auto text = std::make_shared<const SourceText>(SourceText::parse(code).value());
    sources = {{.text = text, .path = "a.c", .extent = {1, text->line_count()}}};
  }

  std::string text(const ListingStyle& style = {}) const { return listing_text(summary, {}, listing, sources, style); }
};

TEST(Listing, ShowsHotLinesWithContextAndCalls) {
  const Example example({{"f:6", 30}, {"f:6;g:1", 50}, {"f:10", 20}},
                        "f() {\n2\n3\n4\n5\n\tg();\r\n7\n8\n9\nx\n11\n12\n}");
  EXPECT_EQ(example.text({.context = 1}), R"(cpu: 100 ns in 1 profile

f in a.c
self 50 ns (50.0%), total 100 ns (100.0%)
 SELF  TOTAL  TOTAL%  LINE
                         1  f() {
                       ...
                         5  5
30 ns  80 ns   80.0%     6      g();
                                -> 50 ns in g
                         7  7
                         8  8
                         9  9
20 ns  20 ns   20.0%    10  x
                        11  11
                       ...
)");
  EXPECT_EQ(example.text({.context = UINT64_MAX}).find("..."), std::string::npos);
}

TEST(Listing, LetsNoEscapeSequenceThrough) {
  Example example({{"f\x1b[2J:1;g\x1b[2J:1", 1}}, "a\x1b[2J\xE9\xC2\x9B\r" + std::string(1000, 'x'));
  example.sources[0].path = example.sources[0].revision = "\x1b[2J";
  const std::string text = example.text();
  EXPECT_EQ(text.find_first_of("\x1b\xE9\x9B\r"), std::string::npos);
  EXPECT_NE(text.find("xx ...\n"), std::string::npos);
  EXPECT_EQ(example.text({.colour = true}).find("\x1b[2J"), std::string::npos);
}

TEST(Listing, GivesLineNumbersWithoutSource) {
  Example example({{"f:7", 1}}, "");
  example.listing.functions[0].file = "a.c";
  example.sources = {{.searched = {"/src", "/work"}}};
  EXPECT_NE(example.text().find("f in a.c (source not found)\n"), std::string::npos);
  EXPECT_TRUE(example.text().ends_with("1 ns   1 ns  100.0%     7\n"));
  EXPECT_EQ(source_warnings(example.listing, example.sources),
            std::vector<std::string>{"cannot find a.c; looked in /src, /work; name its folder with --source-dir"});
}

TEST(Listing, SaysHowToGetLineNumbers) {
  Example example({{"f", 1}}, "");
  example.sources = {{}};
  EXPECT_NE(source_warnings(example.listing, example.sources).at(0).find("-F +srcline"), std::string::npos);
}

TEST(Listing, WritesJsonWithAndWithoutSource) {
  const Example example({{"f:1;g:1", 5}}, "g();\n");
  const std::string lines =
      R"("lines":[{"line":1,"self":0,"total":5,"calls":[{"name":"g","total":5,"inlined":false}]}])";
  EXPECT_TRUE(listing_json(example.summary, example.listing).ends_with(lines + "}]}\n"));
  EXPECT_TRUE(listing_json(example.summary, example.listing, example.sources)
                  .ends_with(lines + R"(,"source":{"path":"a.c","revision":null,"mismatch":null,"doubt":null,)"
                                     R"("first_line":1,"lines":["g();"]}}]})"
                                     "\n"));
}

}  // namespace
}  // namespace ingle
