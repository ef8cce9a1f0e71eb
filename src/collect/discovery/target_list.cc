#include "collect/discovery/target_list.h"

#include <fmt/core.h>

#include "base/text.h"
#include "settings/settings.h"

namespace ingle {

Labels read_labels(const Setting& map) {
  Labels labels;
  for (const auto& [name, value] : map.entries()) labels[name] = value.text();
  return labels;
}

Result<TargetList> parse_target_list(std::string_view text, ListFormat format, const std::string& name,
                                     const std::string& name_label) {
  // A file is empty for a moment while it is rewritten, which must not count as a list.
  if (trim(to_utf8(text)).empty()) {
    return fail(Fault::kUsage, fmt::format("{} line 1: it is empty; a list of no targets is []", name));
  }
  INGLE_ASSIGN(const Settings settings,
               format == ListFormat::kJson ? Settings::parse_json(text, name) : Settings::parse(text, name));
  if (settings.root() && !settings.root().is_list()) {
    return fail(Fault::kUsage, fmt::format("{} line 1: expected a list of groups, each with targets and labels", name));
  }
  TargetList list;
  for (const Setting& map : settings.root().items()) {
    TargetGroup group{.labels = read_labels(map["labels"]), .origin = map["targets"].place()};
    group.labels[name_label] = name;
    for (const Setting& address : map["targets"].items()) group.addresses.push_back(address.text());
    list.push_back(std::move(group));
  }
  INGLE_TRY(settings.status());
  return list;
}

ResolvedTargets resolve_all(const Job& job, const TargetList& list, const Limits& limits) {
  ResolvedTargets resolution;
  for (const TargetGroup& group : list) {
    for (const std::string& address : group.addresses) {
      auto target = in_context(group.origin, resolve(job, {address, group.labels}, limits));
      if (target && *target) resolution.targets.push_back(std::move(**target));
      if (!target && resolution.problem.empty()) resolution.problem = target.error().message;
    }
  }
  return resolution;
}

}  // namespace ingle
