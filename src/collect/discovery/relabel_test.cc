#include "collect/discovery/relabel.h"

#include "base/testing/results.h"
#include "settings/settings.h"

namespace ingle {
namespace {

using testing::fails_with;
using testing::must;

Result<std::vector<RelabelRule>> rules_of(const std::string& yaml) {
  INGLE_ASSIGN(const Settings settings, Settings::parse(yaml, "rules.yaml"));
  std::vector<RelabelRule> rules = read_relabel_rules(settings.root());
  INGLE_TRY(settings.status());
  return rules;
}

// Null if the target is dropped.
std::optional<Labels> after(const std::string& yaml, Labels labels) {
  return relabel(must(rules_of(yaml)), labels) ? std::optional(labels) : std::nullopt;
}

TEST(Relabel, HashmodAgreesWithPrometheus) {
  const std::string rule = "{action: hashmod, source_labels: [a], target_label: n, modulus: ";
  EXPECT_EQ(after(rule + "1000}", {{"a", "baz"}})->at("n"), "976");
  // From another MD5, at the lengths where the padding changes.
  const std::map<size_t, std::string> shards = {{0, "692820"}, {55, "103167"}, {56, "245266"}, {200, "327342"}};
  for (const auto& [length, shard] : shards) {
    EXPECT_EQ(after(rule + "1000003}", {{"a", std::string(length, 'x')}})->at("n"), shard);
  }
}

TEST(Relabel, ReplacementsExpandAsInGo) {
  const std::map<std::string, std::string> expansions = {
      {"$1-$2", "ab-12"}, {"${1}x", "abx"}, {"<$1x>", "<>"},  {"$word/${word}", "ab/ab"},
      {"$0", "ab:12"},    {"$$1", "$1"},    {"<$3$9>", "<>"}, {"${1", "${1"},
      {"5$", "5$"},       {"<$01>", "<>"}};
  for (const auto& [pattern, text] : expansions) {
    const auto labels = after(
        R"({source_labels: [a], regex: '(?P<word>\w+):(\d+)(z)?', target_label: out, replacement: ')" + pattern + "'}",
        {{"a", "ab:12"}});
    EXPECT_EQ(labels->at("out"), text) << pattern;
  }
}

TEST(Relabel, ReplaceJoinsSetsAndRemoves) {
  const Labels given = {{"a", "1"}, {"b", "2"}};
  EXPECT_EQ(after("{source_labels: [a, none, b], target_label: c}", given)->at("c"), "1;;2");
  EXPECT_EQ(after("{source_labels: [a, b], separator: '', target_label: c}", given)->at("c"), "12");
  EXPECT_EQ(after("{source_labels: [b], target_label: 'n_$1', replacement: x}", given)->at("n_2"), "x");
  EXPECT_EQ(after("{source_labels: [a], regex: 9, target_label: b}", given), given);
  EXPECT_EQ(after("{source_labels: [none], target_label: b}", given), (Labels{{"a", "1"}}));
  EXPECT_EQ(after("target_label: b\nreplacement:", given), (Labels{{"a", "1"}}));
}

TEST(Relabel, KeepAndDropMatchTheWholeText) {
  const Labels given = {{"a", "shop"}, {"b", "shop"}, {"c", "two\nlines"}};
  const std::map<std::string, bool> kept = {
      {"keep, regex: sho|shop", true},       {"keep, regex: sho", false},
      {"Drop, regex: s.*", false},           {"drop, regex: hop", true},
      {"keepequal, target_label: b", true},  {"keepequal, target_label: c", false},
      {"dropequal, target_label: b", false}, {"dropequal, target_label: c", true}};
  for (const auto& [rule, stays] : kept) {
    EXPECT_EQ(after("{source_labels: [a], action: " + rule + "}", given).has_value(), stays) << rule;
  }
  EXPECT_TRUE(after("{source_labels: [c], action: keep, regex: .+}", given));
}

TEST(Relabel, NamesAreMappedDroppedAndKept) {
  const Labels given = {{"m_a", "1"}, {"m_m_b", "2"}, {"c", "3"}};
  EXPECT_EQ(after("{action: labelmap, regex: m_(.+)}", given),
            (Labels{{"m_a", "1"}, {"m_m_b", "2"}, {"c", "3"}, {"a", "1"}, {"m_b", "2"}}));
  EXPECT_EQ(after("{action: labeldrop, regex: m_.*}", given), (Labels{{"c", "3"}}));
  EXPECT_EQ(after("{action: labelkeep, regex: m_a|m}", given), (Labels{{"m_a", "1"}}));
}

TEST(Relabel, CaseChangesBeyondAscii) {
  EXPECT_EQ(after("{action: lowercase, source_labels: [a], target_label: a}", {{"a", "ZÜrich-1"}})->at("a"),
            "zürich-1");
  EXPECT_EQ(after("{action: uppercase, source_labels: [a], target_label: b}", {{"a", "züRich-1"}})->at("b"),
            "ZÜRICH-1");
}

TEST(Relabel, EachMistakeGetsItsLineAndCause) {
  const std::map<std::string, std::string> mistakes = {
      {"action: kep", "line 2: action: \"kep\" is not one of replace, keep"},
      {"action: keep\n  regex: (a", "line 3: regex: this is not a valid regular expression (missing )"},
      {"source_labels: [a]", "line 2: the action replace needs a target_label"},
      {"action: hashmod\n  target_label: a", "line 2: the action hashmod needs a modulus"},
      {"{action: hashmod, target_label: a, modulus: 0}", "line 2: modulus: \"0\" is not a positive"},
      {"action: labeldrop\n  source_labels: [a]", "line 3: source_labels: the action labeldrop does not take this"},
      {"{action: keepequal, target_label: a, regex: b}", "regex: the action keepequal does not take this"},
      {"{action: lowercase, target_label: a, replacement: b}", "replacement: the action lowercase does not"},
      {"action: keep\n  source_labels: a, b", "line 3: source_labels: \"a, b\" is not the name of one label"},
      {"action: keep\n  source_label: [a]", "did you mean source_labels?"}};
  for (const auto& [rule, message] : mistakes) {
    EXPECT_TRUE(fails_with(rules_of("- {action: keep}\n- " + rule), message)) << rule;
  }
}

}  // namespace
}  // namespace ingle
