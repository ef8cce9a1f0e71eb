#include "collect/source_code_config.h"

#include <fmt/core.h>

#include "base/text.h"
#include "profile/series.h"

namespace ingle {
namespace {

// The one label in braces, apart from service_name.
Result<std::string> label_of_template(std::string_view text) {
  const Failure mistake =
      fail(Fault::kUsage, fmt::format("{} must name one label in braces, as in release-{{version}}; "
                                      "{{service_name}} may stand beside it",
                                      in_quotes(text)));
  const auto parts = split(text, '{');
  std::string label;
  for (size_t i = 1; i < parts.size(); ++i) {
    const auto halves = split(parts[i], '}');
    if (halves.size() != 2 || halves[0].empty() || trim(halves[0]) != halves[0]) return mistake;
    if (halves[0] == kServiceLabel) continue;
    if (!label.empty() && label != halves[0]) return mistake;
    label = halves[0];
  }
  if (label.empty()) return mistake;
  return label;
}

void read_revision(const Setting& map, SourceFolder& folder) {
  folder.revision_label = map["revision_label"].text();
  folder.revision_template = map["revision_template"].text();
  if (folder.revision_label.find('{') != std::string::npos) {
    map["revision_label"].refuse("this takes a label's name; braces go in revision_template");
  }
  if (folder.revision_template.empty()) return;
  const Result<std::string> label = label_of_template(folder.revision_template);
  if (!label) return map["revision_template"].refuse(label.error().message);
  if (!folder.revision_label.empty() && folder.revision_label != *label) {
    map["revision_label"].refuse("revision_template names another label; leave this out");
  }
  folder.revision_label = *label;
}

// A list is taken as its alternatives.
std::optional<Pattern> read_names(const Setting& names) {
  if (!names) return {};
  std::vector<std::string> patterns;
  for (const Setting& item : names.items()) {
    if (const auto pattern = Pattern::compile(item.text()); !pattern) item.refuse(pattern.error().message);
    patterns.push_back("(?:" + item.text() + ')');
  }
  const auto all = Pattern::compile(join(patterns, "|"));
  if (!all) names.refuse(all.error().message);
  return all ? std::optional(*all) : std::nullopt;
}

}  // namespace

std::vector<SourceFolder> read_source_code(const Setting& list) {
  std::vector<SourceFolder> folders;
  for (const Setting& map : list.items()) {
    SourceFolder& folder = folders.emplace_back(SourceFolder{map["path"].path(), read_names(map["services"])});
    folder.tenants = read_names(map["tenants"]);
    read_revision(map, folder);
    const std::string given = map["path"].text();
    if (given.empty()) map.refuse("this needs a path, to a folder or a Git repository");
    if (given.find("://") != std::string::npos || given.starts_with("git@")) {
      map["path"].refuse("the server fetches nothing; clone the repository, and name the clone's folder");
    }
  }
  return folders;
}

}  // namespace ingle
