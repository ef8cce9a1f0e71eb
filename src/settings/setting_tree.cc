#include "settings/setting_tree.h"

#include <fmt/core.h>
#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <set>

#include "base/text.h"

namespace ingle {
namespace {

using Shape = SettingNode::Shape;

Failure mistake(const YAML::Mark& place, std::string_view cause) {
  return fail(Fault::kUsage, fmt::format("line {}: {}", std::max(place.line, 0) + 1, cause));
}

class Expander {
 public:
  Result<SettingNode> expand(const YAML::Node& in, int depth) {
    if (depth > kMaxSettingDepth || ++nodes_ > kMaxSettingNodes) {
      return mistake(in.Mark(), "this is nested too deep, or too large");
    }
    SettingNode out{.line = in.Mark().line + 1};
    if (in.IsScalar()) {
      out.shape = Shape::kText;
      out.text = in.Scalar();
    } else if (in.IsSequence()) {
      out.shape = Shape::kList;
      for (const YAML::Node& item : in) {
        INGLE_ASSIGN(out.children.emplace_back(), expand(item, depth + 1));
      }
    } else if (in.IsMap()) {
      out.shape = Shape::kMap;
      INGLE_TRY(expand_entries(in, depth, out.children));
    }
    return out;
  }

 private:
  // yaml-cpp neither refuses a repeated key nor knows `<<`.
  Status expand_entries(const YAML::Node& map, int depth, std::vector<SettingNode>& entries) {
    std::set<std::string> keys;
    std::vector<SettingNode> merged;
    for (const auto& entry : map) {
      const YAML::Mark place = entry.first.Mark();
      if (!entry.first.IsScalar()) return mistake(place, "a key must be plain text");
      const std::string& key = entry.first.Scalar();
      INGLE_ASSIGN(SettingNode value, expand(entry.second, depth + 1));
      if (key == "<<") {
        if (!collect_maps(std::move(value), merged)) return mistake(place, "<< takes a map, or a list of maps");
        continue;
      }
      if (!keys.insert(key).second) return mistake(place, fmt::format("{} is given twice", in_quotes(key)));
      value.key = key;
      value.line = place.line + 1;
      entries.push_back(std::move(value));
    }
    for (SettingNode& entry : merged) {
      if (keys.insert(entry.key).second) entries.push_back(std::move(entry));
    }
    return {};
  }

  static bool collect_maps(SettingNode node, std::vector<SettingNode>& entries) {
    if (node.shape == Shape::kList) {
      return std::all_of(node.children.begin(), node.children.end(),
                         [&](SettingNode& item) { return collect_maps(std::move(item), entries); });
    }
    std::move(node.children.begin(), node.children.end(), std::back_inserter(entries));
    return node.shape == Shape::kMap;
  }

  size_t nodes_ = 0;
};

// YAML counts a lone carriage return as a line break, and yaml-cpp does not.
std::string with_plain_line_ends(std::string text) {
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\r' && text[i + 1] != '\n') text[i] = '\n';
  }
  return text;
}

// Text that is copied from a web page has these. Where YAML wants a space, one changes the meaning unseen.
Status check_spaces(const std::vector<std::string_view>& lines) {
  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
  YAML::Mark place;
  for (const std::string_view line : lines) {
    const std::string_view before = line.substr(0, line.find(kNoBreakSpace));
    const bool is_indent = before.find_first_not_of(" -") == std::string_view::npos;
    const bool follows_key = before.ends_with(':') && before.find_first_of("#\"'") == std::string_view::npos;
    if (before.size() < line.size() && (is_indent || follows_key)) {
      return mistake(place, "this line has a no-break space (U+00A0) where YAML needs a plain one");
    }
    ++place.line;
  }
  return {};
}

}  // namespace

Result<SettingNode> parse_yaml(std::string_view yaml) {
  const std::string text = with_plain_line_ends(to_utf8(yaml));
  const auto lines = split(text, '\n');
  INGLE_TRY(check_spaces(lines));
  try {
    std::vector<YAML::Node> documents;
    for (const YAML::Node& document : YAML::LoadAll(text)) {
      if (!document.IsNull()) documents.push_back(document);
    }
    if (documents.size() > 1) return mistake(documents[1].Mark(), "a second document starts here; only one is read");
    return documents.empty() ? SettingNode() : Expander().expand(documents[0], 0);
  } catch (const YAML::DeepRecursion& error) {
    return mistake(error.mark, "this is nested too deep");
  } catch (const YAML::Exception& error) {
    const std::string_view line = static_cast<size_t>(error.mark.line) < lines.size() ? lines[error.mark.line] : "";
    const bool tab = line.substr(0, line.find_first_not_of(" \t")).find('\t') != std::string_view::npos;
    return mistake(error.mark, tab ? "YAML is indented with spaces, and this line has a tab"
                                   : fmt::format("this is not valid YAML ({})", printable(error.msg)));
  }
}

}  // namespace ingle
