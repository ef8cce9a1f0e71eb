#include "report/export.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>

#include "base/text.h"
#include "formats/formats.h"
#include "profile/profile_builder.h"
#include "profile/summary.h"
#include "profile/testing/stacks.h"

namespace ingle {
namespace {

using Names = std::vector<std::string>;  // Root first.
using Weights = std::map<Names, double>;

Profile profile_with(const Weights& weights, const SampleType& type = {"samples", "count"}) {
  ProfileBuilder builder;
  const size_t column = builder.samples().add_column(type);
  for (const auto& [names, weight] : weights) {
    NodeId node = kRoot;
    for (const std::string& name : names) {
      node = builder.tree().child(node, builder.tree().intern(Frame{.name = builder.tree().intern(name)}));
    }
    builder.samples().add(builder.samples().row({node}), column, weight);
  }
  return std::move(builder).finish();
}

Weights weights_of(const Profile& profile, const Column& column) {
  Weights weights;
  for (size_t row = 0; row < profile.samples.size(); ++row) {
    Names names;
    for (NodeId node = profile.samples[row].node; node != kRoot; node = profile.tree.node(node).parent) {
      names.push_back(profile.tree.function_name(profile.tree.node(node).frame));
    }
    std::reverse(names.begin(), names.end());
    weights[names] += std::visit([row](const auto& values) { return static_cast<double>(values[row]); }, column.values);
  }
  std::erase_if(weights, [](const auto& entry) { return entry.second == 0; });
  return weights;
}

std::string written(const Profile& profile, std::string_view format, bool gzipped = false) {
  return export_profile(profile, **export_format_named(format), gzipped);
}

Profile read_back(const Profile& profile, std::string_view format, bool gzipped = false) {
  const std::string file = written(profile, format, gzipped);
  Result<Profile> read = read_profile(file, Limits());
  EXPECT_TRUE(read) << read.error().message << "\n" << printable(file.substr(0, 400));
  return read ? std::move(*read) : profile_with({});
}

void expect_round_trip(const Weights& weights, std::string_view format, bool gzipped = false) {
  const Profile read = read_back(profile_with(weights), format, gzipped);
  ASSERT_EQ(read.columns.size(), 1U) << written(profile_with(weights), format);
  EXPECT_EQ(weights_of(read, read.columns[0]), weights) << written(profile_with(weights), format);
  EXPECT_EQ(read.warnings, Names());
}

// Names that a reader could take for a count, a comment or another format. Values are multiples of `step`.
Weights random_weights(std::mt19937& random, double step) {
  const Names pool = {"main",      "main.func1", "main loop", "worker 7",   "42",    "a long: name",      "#tag", "{",
                      "[unknown]", "解析",       "f_[k]",     "a \"b\" \\", "v 1.5", "operator()(int, 2)"};
  Weights weights;
  for (auto count = 1 + random() % (random() % 2 == 0 ? 3 : 30); count > 0; --count) {
    Names names(random() % 5);
    for (std::string& name : names) name = pool[random() % pool.size()];
    if (names == Names{"42"}) names.emplace_back("f");  // Text with nothing but numbers is taken for no format.
    weights[names] = step * static_cast<double>(1 + random() % 5000) * (random() % 5 == 0 ? -1 : 1);
  }
  return weights;
}

TEST(Export, EveryFormatWithAReaderReadsBack) {
  for (const std::string_view format : {"pprof", "folded", "speedscope"}) {
    for (uint32_t seed = 1; seed <= 300 && !HasFailure(); ++seed) {
      SCOPED_TRACE(std::string(format) + ", seed " + std::to_string(seed));
      std::mt19937 random(seed);
      const bool fractions = format != "pprof" && seed % 2 == 0;
      expect_round_trip(random_weights(random, fractions ? 0x1p-10 : 1), format, seed % 5 == 0);
    }
  }
}

TEST(Export, VeryDeepStacksReadBack) {
  for (const std::string_view format : {"pprof", "folded", "speedscope"}) {
    const Weights weights = {{Names(30'000, "f"), 3}};
    const Profile read = read_back(profile_with(weights), format);
    EXPECT_TRUE(weights_of(read, read.columns[0]) == weights) << format;
  }
}

TEST(Export, FoldedIsSortedAndAddsUpLinesAndLabels) {
  const Profile profile = testing::profile_of({{"a:1;b", 1},
                                               {"a:2;b node=n1", 2},
                                               {"a.x", 4},
                                               {"a", -5},
                                               {"", 6},
                                               {"z:1", 7},
                                               {"z:2", -7},
                                               {"ab", INT64_MAX / 2}});
  EXPECT_EQ(written(profile, "folded"), " 6\na -5\na.x 4\na;b 3\nab 4611686018427387903\n");
}

TEST(Export, FoldedHasNoExponentsAndNoNamesThatBreakLines) {
  const Profile profile = profile_with({{{"a;b", "c\r\nd\x1b"}, 1e-7}, {{"a:b", "c\r\nd\x1b"}, 1e-7}});
  EXPECT_EQ(written(profile, "folded"), "a:b;c\\x0d\\x0ad\\x1b 0.0000002\n");
}

TEST(Export, FoldedIsNotTakenForCommentsOrTwoCounts) {
  EXPECT_EQ(written(profile_with({{{"worker 7"}, 3}}), "folded"), " 0\nworker 7 3\n");
  EXPECT_TRUE(written(profile_with({{{"error: x"}, 1}, {{"exit code"}, 2}, {{"größe:"}, 3}}), "folded")
                  .ends_with("\\x65rror: x 1\n\\x65xit code 2\ngröße\\x3a 3\n"));
  const Profile read = read_back(profile_with({{{"# duration:"}, 1}, {{"#", "# a:"}, 2}}), "folded");
  EXPECT_EQ(weights_of(read, read.columns[0]), (Weights{{{"\\x23 duration\\x3a"}, 1}, {{"\\x23", "# a:"}, 2}}));
}

TEST(Export, SpeedscopeHasAProfileForEachTypeAndSign) {
  ProfileBuilder builder;
  ASSERT_TRUE(builder.add(testing::profile_of({{"a:3", 2}, {"a:3;b", -1}}, {"delay", "us"})));
  ASSERT_TRUE(builder.add(testing::profile_of({{"", 4}}, {"events", "count"})));
  const Profile profile = std::move(builder).finish();
  EXPECT_EQ(written(profile, "speedscope"),
            R"({"$schema":"https://www.speedscope.app/file-format-schema.json","exporter":"ingle",)"
            R"("activeProfileIndex":2,"shared":{"frames":[{"name":"a","line":3},{"name":"b"}]},"profiles":[)"
            R"({"type":"sampled","name":"delay","unit":"microseconds","startValue":0,"endValue":2,)"
            R"("samples":[[0]],"weights":[2]},)"
            R"j({"type":"sampled","name":"delay (negative)","unit":"microseconds","startValue":0,"endValue":1,)j"
            R"("samples":[[0,1]],"weights":[1]},)"
            R"({"type":"sampled","name":"events","unit":"none","startValue":0,"endValue":4,)"
            R"("samples":[[]],"weights":[4]}]})"
            "\n");
  EXPECT_EQ(export_warnings(profile, **export_format_named("speedscope")).size(), 1U);
}

TEST(Export, SpeedscopeKeepsTypesOfOneUnitApart) {
  ProfileBuilder builder;
  ASSERT_TRUE(builder.add(testing::profile_of({{"a:3;b:4", 64}}, {"alloc_space", "bytes"})));
  ASSERT_TRUE(builder.add(testing::profile_of({{"a:3", 8}}, {"inuse_space", "bytes", Kind::kGauge})));
  builder.samples().metadata().default_type = "alloc_space";
  const Profile profile = std::move(builder).finish();
  const Profile read = read_back(profile, "speedscope");
  ASSERT_EQ(read.columns.size(), 2U);
  for (size_t column = 0; column < 2; ++column) {
    EXPECT_EQ(read.columns[column].type, profile.columns[column].type);
    EXPECT_EQ(testing::stacks_of(read, column), testing::stacks_of(profile, column));
  }
  EXPECT_EQ((*choose_column(read, ""))->type.name, "alloc_space");
}

TEST(Export, PprofKeepsFractionsOfTimeAndWarnsOfOthers) {
  const ExportFormat& pprof = **export_format_named("pprof");
  const Profile times = profile_with({{{"a"}, 0.25}}, {"wall", "seconds"});
  const Profile read = read_back(times, "pprof");
  EXPECT_EQ(read.columns[0].type.unit, "nanoseconds");
  EXPECT_EQ(testing::stacks_of(read), (testing::Stacks{{"a", 250'000'000}}));
  EXPECT_EQ(export_warnings(times, pprof), Names());
  EXPECT_EQ(export_warnings(profile_with({{{"a"}, 100'000.5}}), pprof), Names());

  const Names warnings = export_warnings(profile_with({{{"a"}, 0.25}, {{"b"}, 1e6}}), pprof);
  ASSERT_EQ(warnings.size(), 1U);
  EXPECT_NE(warnings[0].find("1 sample under 1 may vanish"), std::string::npos) << warnings[0];
}

TEST(Export, PprofKeepsTheBinaryOfAnUnnamedCallerOfInlinedCode) {
  const Profile profile = *read_profile(
      "app 1 [000] 1.000000: cycles:\n\t            1010 scan (inlined)\n\t            1010 [unknown] (/lib/libz.so)\n",
      Limits());
  EXPECT_EQ(testing::stacks_of(profile), (testing::Stacks{{"[libz.so];scan comm=app", 1}}));
  EXPECT_EQ(testing::stacks_of(read_back(profile, "pprof")), testing::stacks_of(profile));
}

TEST(Export, AnExtensionChoosesTheFormat) {
  const std::map<std::string_view, std::string_view> formats = {
      {"default.pgo", "pprof"}, {"a.pb.gz", "pprof"}, {"a.collapsed", "folded"}, {"a.txt.gz", "folded"},
      {"a.json", "speedscope"}, {"A.SVG", "svg"},     {"a.svg.html", "html"}};
  for (const auto& [path, name] : formats) EXPECT_EQ(export_format_for_path(path), *export_format_named(name)) << path;
  EXPECT_EQ(export_format_for_path("a.png"), nullptr);
}

TEST(Export, AProfileWithNothingInItIsStillWritten) {
  EXPECT_EQ(written(profile_with({}), "folded"), "");
  EXPECT_NE(written(profile_with({}), "svg").find("There are no stacks"), std::string::npos);
  EXPECT_NE(written(ProfileBuilder().finish(), "html").find(R"("columns":[])"), std::string::npos);
}

TEST(Export, SvgHoldsOnlyWhatXmlAllows) {
  const std::string svg = written(profile_with({{{"<a>&\x01\xff\uFFFE"}, 1}}, {"<t>\x02", "<u>\x03"}), "svg");
  EXPECT_NE(svg.find("<title>&lt;a&gt;&amp;\\x01\\xff\uFFFD (1 &lt;u&gt;\\x03, 100"), std::string::npos);
  for (const std::string_view raw : {"<a>", "<t>", "<u>", "\x01", "\x02", "\x03", "\xff", "\uFFFE"}) {
    EXPECT_EQ(svg.find(raw), std::string::npos) << printable(raw);
  }
}

TEST(Export, SvgOfAHugeProfileIsBoundedAndSaysWhatIsMissing) {
  Weights weights = {{Names(30'000, "deep"), 1e6}, {{std::string(1'000'000, 'x')}, 1e6}, {{"beside"}, 1e4}};
  for (int i = 0; i < 30'000; ++i) weights[{"wide", "f" + std::to_string(i)}] = 1;
  const std::string svg = written(profile_with(weights), "svg");
  EXPECT_LT(svg.size(), 2'000'000U);
  EXPECT_NE(svg.find("Left out: 29,000 frames below a depth of 1000"), std::string::npos);
  EXPECT_NE(svg.find("Left out: 6,004 frames of at most"), std::string::npos);
  EXPECT_NE(svg.find("<title>beside ("), std::string::npos);
}

}  // namespace
}  // namespace ingle
