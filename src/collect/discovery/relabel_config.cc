// Reads relabel rules, and refuses those that Prometheus refuses.
#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "collect/discovery/relabel.h"
#include "settings/settings.h"

namespace ingle {
namespace {

using Action = RelabelRule::Action;

// In the order of Action.
constexpr std::array<std::string_view, 11> kActionNames = {"replace",   "keep",      "drop",     "keepequal",
                                                           "dropequal", "hashmod",   "labelmap", "labeldrop",
                                                           "labelkeep", "lowercase", "uppercase"};

Action read_action(const Setting& setting) {
  const std::string name = to_lower(setting.text("replace"));
  const auto* found = std::find(kActionNames.begin(), kActionNames.end(), name);
  if (found != kActionNames.end()) return static_cast<Action>(found - kActionNames.begin());
  setting.refuse(
      fmt::format("{} is not one of {}", in_quotes(name), join({kActionNames.begin(), kActionNames.end()}, ", ")));
  return Action::kReplace;
}

// A key with nothing after it is the empty text, not the default.
std::string text_or(const Setting& setting, const std::string& fallback) {
  return setting.is_given() ? setting.text() : fallback;
}

std::shared_ptr<const RE2> read_regex(const Setting& setting) {
  RE2::Options options(RE2::Quiet);
  options.set_dot_nl(true);
  auto regex = std::make_shared<const RE2>(text_or(setting, "(.*)"), options);
  if (!regex->ok())
    setting.refuse(fmt::format("this is not a valid regular expression ({})", printable(regex->error())));
  return regex;
}

// Names may hold any character, but one with these is a list that has lost its brackets.
std::string read_label_name(const Setting& setting) {
  std::string name = setting.text();
  if (name.empty() || name.find_first_of(", ;") != std::string::npos) {
    setting.refuse(fmt::format("{} is not the name of one label", in_quotes(name)));
  }
  return name;
}

void check_rule(const Setting& map, const RelabelRule& rule) {
  const std::string_view action = kActionNames[static_cast<size_t>(rule.action)];
  const auto require = [&](const char* key) {
    if (!map[key]) map.refuse(fmt::format("the action {} needs a {}", action, key));
  };
  const auto forbid = [&](std::initializer_list<const char*> keys) {
    for (const char* key : keys) {
      if (map[key]) map[key].refuse(fmt::format("the action {} does not take this", action));
    }
  };
  const bool compares = rule.action == Action::kKeepEqual || rule.action == Action::kDropEqual;
  const bool changes_case = rule.action == Action::kLowercase || rule.action == Action::kUppercase;
  const bool filters_names = rule.action == Action::kLabelDrop || rule.action == Action::kLabelKeep;
  if (compares || changes_case || rule.action == Action::kReplace || rule.action == Action::kHashMod) {
    require("target_label");
  }
  if (rule.action == Action::kHashMod) require("modulus");
  if (compares) forbid({"regex", "modulus"});
  if (filters_names) forbid({"source_labels", "target_label", "modulus"});
  // Tools that write rules spell out these two defaults.
  if ((compares || filters_names) && rule.separator != RelabelRule().separator) forbid({"separator"});
  if ((compares || filters_names || changes_case) && rule.replacement != RelabelRule().replacement) {
    forbid({"replacement"});
  }
}

RelabelRule read_rule(const Setting& map) {
  RelabelRule rule{.action = read_action(map["action"]), .regex = read_regex(map["regex"])};
  for (const Setting& name : map["source_labels"].items()) rule.source_labels.push_back(read_label_name(name));
  if (map["target_label"]) rule.target_label = read_label_name(map["target_label"]);
  rule.separator = text_or(map["separator"], rule.separator);
  rule.replacement = text_or(map["replacement"], rule.replacement);
  rule.modulus = map["modulus"].amount(rule.modulus);
  check_rule(map, rule);
  return rule;
}

}  // namespace

std::vector<RelabelRule> read_relabel_rules(const Setting& list) {
  std::vector<RelabelRule> rules;
  for (const Setting& map : list.items()) {
    RelabelRule rule = read_rule(map);
    if (rule.regex->ok()) rules.push_back(std::move(rule));
  }
  return rules;
}

}  // namespace ingle
