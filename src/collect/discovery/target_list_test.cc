#include "collect/discovery/target_list.h"

#include "base/testing/results.h"
#include "collect/config.h"

namespace ingle {
namespace {

using testing::fails_with;
using testing::must;

Result<TargetList> from_json(std::string_view text) {
  return parse_target_list(text, ListFormat::kJson, "t", "__from");
}

Result<TargetList> from_yaml(std::string_view text) {
  return parse_target_list(text, ListFormat::kYaml, "t", "__from");
}

ResolvedTargets resolved(const std::string& job_settings, std::string_view list) {
  const Config config = must(parse_config("scrape_configs: [{job_name: shop, " + job_settings + "}]", {}));
  return resolve_all(config.jobs[0], must(from_yaml(list)), config.limits);
}

constexpr std::string_view kJson = R"([
	{"targets": ["a:1", "b:2"], "labels": {"text": "\u00e9\ud83d\ude00\/\n", "number": 1.50}},
	{"targets": null}
])";

TEST(TargetList, ReadsJsonHoweverItWasSaved) {
  std::string utf16 = "\xFF\xFE";
  for (const char c : kJson) utf16 += {c, '\0'};
  for (const std::string& text : {std::string(kJson), "\xEF\xBB\xBF" + std::string(kJson) + "\r\n", utf16}) {
    const TargetList list = must(from_json(text));
    ASSERT_EQ(list.size(), 2U);
    EXPECT_EQ(list[0].addresses, (std::vector<std::string>{"a:1", "b:2"}));
    EXPECT_EQ(list[0].labels, (Labels{{"text", "é😀/\n"}, {"number", "1.50"}, {"__from", "t"}}));
    EXPECT_TRUE(list[1].addresses.empty());
  }
}

TEST(TargetList, NoPartOfAJsonListIsAList) {
  for (size_t size = 0; size < kJson.size(); ++size) {
    EXPECT_TRUE(fails_with(from_json(kJson.substr(0, size)), "t line ")) << size;
  }
}

TEST(TargetList, AListMayBeEmpty) {
  for (const char* text : {"[]", "null"}) EXPECT_TRUE(must(from_json(text)).empty());
  for (const char* text : {"[]", "# - targets: [a:1]"}) EXPECT_TRUE(must(from_yaml(text)).empty());
}

TEST(TargetList, EachMistakeGetsItsLineAndCause) {
  const std::map<std::string, std::string> mistakes = {
      {"[\n{\"targets\": [\"a:1\",]}]", "t line 2: this is not valid JSON: expected a value"},
      {"[\n{\"targets\": [\"a:1\" \"b:1\"]}]", "line 2: this is not valid JSON: expected a comma or ]"},
      {"[\n\n{targets: []}]", "line 3: this is not valid JSON: expected a key in double quotes"},
      {"[]\n[]", "line 2: this is not valid JSON: expected the end"},
      {"[{\"targets\": [],\n\"targets\": []}]", "line 2: \"targets\" is given twice"},
      {"[{\n\"target\": []}]", "line 2: there is no setting \"target\"; did you mean targets?"},
      {"[\"a:1\"]", "line 1: expected keys and values"},
      {"[{\"targets\": [\"\xE9\"]}]", "not UTF-8"},
      {R"([{"targets": ["\ud83d"]}])", "surrogate pair"},
      {"{}", "expected a list of groups"},
      {std::string(100'000, '['), "nested too deep"}};
  for (const auto& [text, message] : mistakes) EXPECT_TRUE(fails_with(from_json(text), message));
  EXPECT_TRUE(fails_with(from_yaml("- targets: [a:1]\n- targets: [b:"), "t line 2: this is not valid YAML"));
  EXPECT_TRUE(fails_with(from_yaml("\n"), "it is empty"));
}

TEST(Resolve, AnUnusableTargetLeavesTheOthers) {
  const ResolvedTargets resolution = resolved("", "- targets: [a:1]\n- targets: ['b c:1', d:1]");
  EXPECT_EQ(resolution.targets.size(), 2U);
  EXPECT_TRUE(resolution.problem.starts_with("t line 2: \"http://b c:1\" is not a usable address"));
}

TEST(Resolve, LabelsSteerTheScrape) {
  const Target target = resolved(R"(params: {key: [a, b]}, relabel_configs: [
      {source_labels: [__address__], target_label: __param_target},
      {source_labels: [__address__], target_label: instance},
      {source_labels: [__param_key, __scheme__, __scrape_timeout__, __from], target_label: seen},
      {target_label: __param_key, replacement: c},
      {target_label: __scheme__, replacement: https},
      {target_label: __address__, replacement: 'proxy:9'}])",
                                 "- {targets: [a], labels: {__scrape_interval__: 1m, __profile_path_prefix__: /x}}")
                            .targets.at(0);
  EXPECT_EQ(target.labels, (Labels{{"service_name", "shop"}, {"instance", "a"}, {"seen", "a;http;10s;t"}}));
  EXPECT_EQ(target.endpoints[0].url.text(), "https://proxy:9/x/debug/pprof/profile?key=c&key=b&target=a&seconds=42");
  EXPECT_EQ(target.endpoints[1].interval, kMinute);
}

TEST(Resolve, TheServiceIsNamedByItsLabelOrElseByJob) {
  const auto targets = resolved("relabel_configs: [{source_labels: [job], target_label: was}]", R"(
- {targets: [a:1]}
- {targets: [a:1], labels: {job: till}}
- {targets: [a:1], labels: {job: till, service_name: own, instance: one}})")
                           .targets;
  EXPECT_EQ(targets.at(0).labels, (Labels{{"service_name", "shop"}, {"instance", "a:1"}, {"was", "shop"}}));
  EXPECT_EQ(targets.at(1).labels.at("service_name"), "till");
  EXPECT_EQ(targets.at(2).labels,
            (Labels{{"service_name", "own"}, {"instance", "one"}, {"job", "till"}, {"was", "till"}}));
}

TEST(Resolve, LabelsThatCannotBeObeyedAreExplained) {
  const std::map<std::string, std::string> mistakes = {{"__scrape_interval__: soon", "__scrape_interval__: \"soon\""},
                                                       {"__scrape_timeout__: 0s", "more than zero"},
                                                       {"__scrape_interval__: 1ms", "from 100ms to 1d"},
                                                       {"__scheme__: ftp", "only http and https"},
                                                       {"__profile_path__: /p", "needs a job with one profile"}};
  for (const auto& [label, message] : mistakes) {
    const ResolvedTargets resolution = resolved("", "- {targets: [a:1], labels: {" + label + "}}");
    EXPECT_TRUE(resolution.targets.empty());
    EXPECT_NE(resolution.problem.find(message), std::string::npos) << resolution.problem;
  }
}

TEST(Resolve, StaticTargetsAreRelabelledToo) {
  const std::string job =
      "scrape_configs:\n- job_name: shop\n  static_configs: [{targets: [a:1, b:1]}]\n  relabel_configs: ";
  const Config config = must(parse_config(job + "[{action: drop, source_labels: [__address__], regex: 'a:.*'}]", {}));
  const auto targets = must(static_targets(config.jobs, config.limits));
  ASSERT_EQ(targets.size(), 1U);
  EXPECT_EQ(targets[0].url, "http://b:1");
  EXPECT_TRUE(fails_with(parse_config(job + "[{action: labelkeep, regex: job}]", {}),
                         "line 3: targets: the rules leave \"a:1\" with no __address__"));
}

}  // namespace
}  // namespace ingle
