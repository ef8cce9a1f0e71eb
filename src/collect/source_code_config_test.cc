#include "base/testing/results.h"
#include "collect/config.h"

namespace ingle {
namespace {

using testing::fails_with;

Result<Config> with_entry(const std::string& entry) {
  return parse_config("source_code:\n  - " + entry + '\n', {.config_file = "etc/ingle.yaml"});
}

TEST(SourceCodeConfig, ReadsAnEntry) {
  const SourceFolder folder =
      testing::must(with_entry("{path: shop, services: [a, b.*], revision_template: '{service_name}-{build}'}"))
          .source_code[0];
  EXPECT_EQ(folder.path, "etc/shop");
  EXPECT_EQ(folder.revision_label, "build");
  EXPECT_TRUE(folder.services->matches_whole("billing"));
  EXPECT_FALSE(folder.services->matches_whole("ab"));
}

TEST(SourceCodeConfig, NamesMistakes) {
  EXPECT_TRUE(fails_with(with_entry("{services: a}"), "needs a path"));
  EXPECT_TRUE(fails_with(with_entry("{path: 'https://shop.example/a.git'}"), "clone the repository"));
  EXPECT_TRUE(fails_with(with_entry("{path: a, services: '('}"), "line 2: services"));
  EXPECT_TRUE(fails_with(with_entry("{path: a, revision_label: 'v{a}'}"), "braces go in revision_template"));
  EXPECT_TRUE(fails_with(with_entry("{path: a, revision_label: b, revision_template: 'v{a}'}"), "another label"));
  for (const std::string text : {"main", "v{", "v{}", "{a}-{b}", "{{a}}", "{ a }"}) {
    EXPECT_TRUE(fails_with(with_entry("{path: a, revision_template: '" + text + "'}"), "one label in braces")) << text;
  }
}

}  // namespace
}  // namespace ingle
