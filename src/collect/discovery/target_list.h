// The lists of targets that file_sd and http_sd read: [{targets: [...], labels: {...}}, ...]
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "collect/discovery/candidate.h"

namespace ingle {

using TargetList = std::vector<TargetGroup>;

enum class ListFormat { kJson, kYaml };

Labels read_labels(const Setting& map);

// `name` is the file or URL, for messages. Each group gets it as the label `name_label`.
Result<TargetList> parse_target_list(std::string_view text, ListFormat format, const std::string& name,
                                     const std::string& name_label);

ResolvedTargets resolve_all(const Job& job, const TargetList& list, const Limits& limits);

}  // namespace ingle
