// From what a source lists to what is scraped.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "collect/job.h"

namespace ingle {

// An address and its labels, before relabelling.
struct Candidate {
  std::string address;
  Labels labels;
  std::string service;  // If not empty, the service_name when neither that label nor `job` gives one.
  // If set, only these of the job's profiles are scraped: by name, each with its path or, if empty, the job's.
  std::optional<std::map<std::string, std::string>> profiles;
  bool has_metrics = true;  // Of several candidates for one process, only one has.
};

// Applies the job's rules, and then the labels that steer a scrape, such as __address__. No target if a rule drops it.
Result<std::optional<Target>> resolve(const Job& job, const Candidate& candidate, const Limits& limits);

// What one file, answer or pod comes to. An unusable entry is left out, and does not harm the others.
struct ResolvedTargets {
  std::vector<Target> targets;
  std::string problem;  // Of the first unusable entry.
};

}  // namespace ingle
