// Prometheus's relabel_configs.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "profile/series.h"

namespace re2 {
class RE2;
}

namespace ingle {

class Setting;

struct RelabelRule {
  enum class Action {
    kReplace,
    kKeep,
    kDrop,
    kKeepEqual,
    kDropEqual,
    kHashMod,
    kLabelMap,
    kLabelDrop,
    kLabelKeep,
    kLowercase,
    kUppercase,
  };

  Action action = Action::kReplace;
  std::vector<std::string> source_labels;
  std::string separator = ";";
  std::shared_ptr<const re2::RE2> regex;  // It must match the whole text.
  uint64_t modulus = 1;
  std::string target_label;
  std::string replacement = "$1";
};

// Reports mistakes to the list's Settings.
std::vector<RelabelRule> read_relabel_rules(const Setting& list);

// Applies the rules in order. False if one drops the target. An empty label is the same as none.
bool relabel(const std::vector<RelabelRule>& rules, Labels& labels);

}  // namespace ingle
