// What to scrape: a job is a service's settings, and a target is one of its processes.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/limits.h"
#include "base/result.h"
#include "base/time.h"
#include "client/http_options.h"
#include "client/url.h"
#include "collect/discovery/relabel.h"
#include "collect/discovery/source_config.h"
#include "collect/metrics/rule.h"
#include "profile/series.h"

namespace ingle {

struct Schedule {
  Nanos interval = 10 * kSecond;
  Nanos timeout = 10 * kSecond;  // On top of the time that a timed profile takes.
  Nanos cpu_duration = 0;        // 0 means seven tenths of the interval.

  // The interval is long enough, and holds a CPU profile of whole seconds.
  Status check() const;
};

// What the values of an endpoint cover.
enum class Nature {
  kTimed,       // The seconds that the request asks for.
  kCumulative,  // The life of the process, so each profile is subtracted from the next.
  kSnapshot,    // This moment, or the time since the last request. It is stored as it is.
};

struct ProfileSource {
  std::string name;
  std::string path;
  Nature nature = Nature::kSnapshot;
  Nanos duration = 0;  // Of a timed one. 0 means the schedule's cpu_duration.
};

// Go's five, at their usual paths.
std::vector<ProfileSource> go_profiles();

struct TargetGroup {
  std::vector<std::string> addresses;  // "host:port", or a whole URL.
  Labels labels;
  std::string origin;  // For messages: where a source of targets listed it.
};

struct Job {
  std::string name;  // The service_name of its targets, unless their labels give one.
  Schedule schedule;
  std::string scheme = "http";
  std::string path_prefix;
  std::vector<std::pair<std::string, std::string>> parameters;
  std::vector<ProfileSource> profiles = go_profiles();
  MetricsSettings metrics;
  HttpOptions http;
  Labels labels;  // For targets that do not set them otherwise.
  std::vector<TargetGroup> groups;
  std::vector<SourceConfig> sources;  // Where more targets are discovered.
  std::vector<RelabelRule> rules;     // For static and discovered targets alike.
  std::string tenant{kDefaultTenant};
};

// The job for `--scrape NAME=URL`.
Result<Job> job_from_flag(std::string_view flag, const Schedule& schedule);

// One profile of one target, or its metrics, ready to be requested.
struct Endpoint {
  std::string name;
  Url url;
  Nature nature = Nature::kSnapshot;
  Nanos interval = 0;
  Nanos duration = 0;               // Of a timed profile.
  Nanos timeout = 0;                // For the whole request.
  std::vector<MetricRule> metrics;  // Empty for a profile.

  bool operator==(const Endpoint&) const = default;
};

struct Target {
  std::string job;
  std::string url;  // Without credentials.
  Labels labels;
  HttpOptions http;
  std::vector<Endpoint> endpoints;
  std::string tenant{kDefaultTenant};

  bool operator==(const Target&) const = default;
};

// Takes the address and labels as they are. resolve() in discovery/candidate.h applies the job's rules first.
Result<Target> make_target(const Job& job, std::string_view address, const Labels& labels, const Limits& limits);

// The static targets of all the jobs, relabelled. Fails if two would store the same profile under the same tenant and
// labels.
Result<std::vector<Target>> static_targets(const std::vector<Job>& jobs, const Limits& limits);

}  // namespace ingle
