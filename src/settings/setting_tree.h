// YAML or JSON as plain data, with aliases expanded and `<<` merged.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace ingle {

struct SettingNode {
  enum class Shape { kNull, kText, kList, kMap };

  Shape shape = Shape::kNull;
  int line = 1;
  std::string key;  // Within its parent map.
  std::string text;
  std::vector<SettingNode> children;
  std::vector<std::string> known_keys;  // Of a map: those that the reader has asked for.
};

// Aliases can refer to themselves, or multiply without end.
inline constexpr int kMaxSettingDepth = 64;
inline constexpr size_t kMaxSettingNodes = 2'000'000;

// A failure of either starts with "line N: ".
Result<SettingNode> parse_yaml(std::string_view yaml);
Result<SettingNode> parse_json(std::string_view json);

}  // namespace ingle
