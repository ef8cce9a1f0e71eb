#include "collect/discovery/candidate.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"

namespace ingle {
namespace {

constexpr std::string_view kAddress = "__address__";
constexpr std::string_view kScheme = "__scheme__";
constexpr std::string_view kInterval = "__scrape_interval__";
constexpr std::string_view kTimeout = "__scrape_timeout__";
constexpr std::string_view kPath = "__profile_path__";
constexpr std::string_view kPathPrefix = "__profile_path_prefix__";
constexpr std::string_view kMetricsPath = "__metrics_path__";
constexpr std::string_view kMetricsPort = "__metrics_port__";
constexpr std::string_view kParameterPrefix = "__param_";
constexpr std::string_view kJob = "job";

// What the rules see: the job's settings, unless the candidate has labels for them.
Labels initial_labels(const Job& job, const Candidate& candidate) {
  Labels labels = candidate.labels;
  std::erase_if(labels, [](const auto& label) { return label.second.empty(); });
  labels[std::string(kAddress)] = trim(candidate.address);
  labels.emplace(kJob, job.name);
  labels.emplace(kScheme, job.scheme);
  labels.emplace(kInterval, format_duration(job.schedule.interval));
  labels.emplace(kTimeout, format_duration(job.schedule.timeout));
  labels.emplace(kPathPrefix, job.path_prefix);
  labels.emplace(kMetricsPath, job.metrics.path);
  if (!job.metrics.port.empty()) labels.emplace(kMetricsPort, job.metrics.port);
  for (const auto& [name, value] : job.parameters) labels.emplace(std::string(kParameterPrefix) + name, value);
  return labels;
}

Result<Nanos> duration_from(const Labels& labels, std::string_view name, Nanos fallback) {
  const std::string_view text = label_value(labels, name);
  if (text.empty() || text == format_duration(fallback)) return fallback;
  INGLE_ASSIGN(const Nanos length, in_context(name, parse_duration(text)));
  if (length <= 0) return fail(Fault::kUsage, fmt::format("{}: the time must be more than zero", name));
  return length;
}

Result<Schedule> schedule_from(const Labels& labels, Schedule schedule) {
  INGLE_ASSIGN(schedule.interval, duration_from(labels, kInterval, schedule.interval));
  INGLE_ASSIGN(schedule.timeout, duration_from(labels, kTimeout, schedule.timeout));
  INGLE_TRY(schedule.check());
  return schedule;
}

// A label replaces the first value of its parameter.
void set_parameters(const Labels& labels, Job& job) {
  for (const auto& [label, value] : labels) {
    if (!label.starts_with(kParameterPrefix)) continue;
    const std::string name = label.substr(kParameterPrefix.size());
    const auto first = std::find_if(job.parameters.begin(), job.parameters.end(),
                                    [&](const auto& given) { return given.first == name; });
    (first != job.parameters.end() ? *first : job.parameters.emplace_back(name, "")).second = value;
  }
}

std::vector<ProfileSource> profiles_of(const Job& job, const Candidate& candidate) {
  if (!candidate.profiles) return job.profiles;
  std::vector<ProfileSource> profiles;
  for (const ProfileSource& profile : job.profiles) {
    const auto wanted = candidate.profiles->find(profile.name);
    if (wanted == candidate.profiles->end()) continue;
    profiles.push_back(profile);
    if (!wanted->second.empty()) profiles.back().path = wanted->second;
  }
  return profiles;
}

Result<MetricsSettings> metrics_from(const Labels& labels, MetricsSettings metrics) {
  if (labels.contains(kMetricsPath)) metrics.path = label_value(labels, kMetricsPath);
  if (labels.contains(kMetricsPort)) metrics.port = label_value(labels, kMetricsPort);
  INGLE_TRY(in_context(kMetricsPort, check_metrics_port(metrics.port)));
  return metrics;
}

// The job's settings for one target, as its labels change them.
Result<Job> settings_from(const Labels& labels, const Job& job, const Candidate& candidate) {
  Job own{.name = job.name,
          .scheme = to_lower(labels.contains(kScheme) ? label_value(labels, kScheme) : job.scheme),
          .path_prefix = std::string(labels.contains(kPathPrefix) ? label_value(labels, kPathPrefix) : job.path_prefix),
          .parameters = job.parameters,
          .profiles = profiles_of(job, candidate),
          .http = job.http,
          .labels = job.labels,
          .tenant = job.tenant};
  INGLE_ASSIGN(own.schedule, schedule_from(labels, job.schedule));
  set_parameters(labels, own);
  if (candidate.has_metrics) {
    INGLE_ASSIGN(own.metrics, metrics_from(labels, job.metrics));
  }
  if (labels.contains(kPath)) {
    if (own.profiles.size() > 1) return fail(Fault::kUsage, fmt::format("{} needs a job with one profile", kPath));
    for (ProfileSource& profile : own.profiles) profile.path = label_value(labels, kPath);
  }
  return own;
}

// service_name stands where Prometheus has `job`, so that label is kept only if someone has set it.
void name_service(const Job& job, const Candidate& candidate, Labels& labels) {
  if (label_value(labels, kJob) == job.name && !candidate.labels.contains(kJob)) labels.erase(std::string(kJob));
  const std::string service(labels.contains(kJob) ? label_value(labels, kJob) : candidate.service);
  if (!service.empty()) labels.emplace(kServiceLabel, service);
}

}  // namespace

Result<std::optional<Target>> resolve(const Job& job, const Candidate& candidate, const Limits& limits) {
  Labels labels = initial_labels(job, candidate);
  if (!relabel(job.rules, labels)) return std::optional<Target>();
  if (!labels.contains(kAddress)) {
    return fail(Fault::kUsage, trim(candidate.address).empty() ? "the address is empty"
                                                               : fmt::format("the rules leave {} with no {}",
                                                                             in_quotes(candidate.address), kAddress));
  }
  INGLE_ASSIGN(const Job own, settings_from(labels, job, candidate));
  name_service(job, candidate, labels);
  INGLE_ASSIGN(Target target, make_target(own, label_value(labels, kAddress), labels, limits));
  return std::optional(std::move(target));
}

}  // namespace ingle
