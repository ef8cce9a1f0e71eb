#include "query/builds.h"

#include <algorithm>
#include <cstring>
#include <set>

#include "symbols/build_labels.h"

namespace ingle {
namespace {

// Processes report in turns, so builds that are first seen within this time may both have been there all along.
constexpr Nanos kOneTurn = 2 * kMinute;

using Seen = std::vector<std::pair<const MatchedProcess*, Nanos>>;  // Each with its first start.

std::map<std::string_view, Seen> by_service(const Query& query) {
  const Matches& matches = query.matches();
  std::vector<Nanos> starts(matches.processes.size(), kMaxTime);
  for (const Slice& slice : matches.slices)
    starts[slice.process] = std::min(starts[slice.process], slice.digest().first_start);
  std::map<std::string_view, Seen> services;
  for (size_t i = 0; i < starts.size(); ++i) {
    const MatchedProcess& process = matches.processes[i];
    if (starts[i] != kMaxTime) services[process.value(kServiceLabel)].emplace_back(&process, starts[i]);
  }
  return services;
}

// Oldest first. Where time does not tell, v9 comes before v10.
std::vector<std::string> values_in_order(const Seen& processes, std::string_view label) {
  std::map<std::string, Nanos, std::less<>> starts;
  Nanos first = kMaxTime;
  for (const auto& [process, start] : processes) {
    Nanos& known = starts.try_emplace(std::string(process->value(label)), start).first->second;
    first = std::min(first, known = std::min(known, start));
  }
  std::vector<std::string> values;
  values.reserve(starts.size());
  for (const auto& entry : starts) values.push_back(entry.first);
  const auto time = [&](const std::string& value) { return std::max(starts.at(value), first + kOneTurn); };
  std::sort(values.begin(), values.end(), [&](const std::string& a, const std::string& b) {
    return time(a) != time(b) ? time(a) < time(b) : strverscmp(a.c_str(), b.c_str()) < 0;
  });
  return values;
}

std::string_view text_of(const LabelSet& labels, std::string_view key) {
  const auto found = std::find_if(labels.begin(), labels.end(), [&](const auto& label) { return label.key == key; });
  return found == labels.end() ? std::string_view() : found->text;
}

}  // namespace

Builds::Builds(const Query& query) {
  std::vector<std::string_view> candidates(kVersionLabels.begin(), kVersionLabels.end());
  candidates.insert(candidates.end(), kCommitLabels.begin(), kCommitLabels.end());
  std::set<std::string> labels;
  for (const auto& [service, processes] : by_service(query)) {
    for (const std::string_view label : candidates) {
      const std::vector<std::string> values = values_in_order(processes, label);
      if (values.size() < 2) continue;
      for (const std::string& value : values) builds_.push_back({value, std::string(service)});
      label_of_service_.emplace(service, label);
      labels.insert({std::string(label), std::string(kServiceLabel)});
      break;
    }
  }
  labels_.assign(labels.begin(), labels.end());
}

BuildLabels Builds::in(const Profile& profile) const {
  BuildLabels out{builds_};
  for (const LabelSet& labels : profile.label_sets) {
    const auto service = label_of_service_.find(text_of(labels, kServiceLabel));
    const auto is_it = [&](const Build& build) {
      return service != label_of_service_.end() && build.program == service->first &&
             build.name == text_of(labels, service->second);
    };
    out.build_of_labels.push_back(
        static_cast<uint32_t>(std::find_if(builds_.begin(), builds_.end(), is_it) - builds_.begin()));
  }
  return out;
}

}  // namespace ingle
