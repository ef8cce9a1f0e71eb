#include "collect/config.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/files.h"
#include "base/text.h"
#include "collect/discovery/candidate.h"
#include "collect/discovery/target_list.h"
#include "collect/source_code_config.h"
#include "profile/tenant.h"
#include "settings/settings.h"

namespace ingle {
namespace {

constexpr uint64_t kBytesPerConnection = uint64_t{128} << 10;
constexpr uint64_t kLeastWorkBytes = 32 * kMiB;

Limits read_limits(const Setting& map, uint64_t memory_cap) {
  Limits limits;
  limits.max_buffered_bytes = std::min(limits.max_buffered_bytes, memory_cap / 8);
  limits.max_connections = std::min(limits.max_connections, memory_cap / 8 / kBytesPerConnection);
  const auto read = [&](std::string_view name, uint64_t& limit) { limit = map[name].amount(limit); };
  read("max_body_bytes", limits.max_body_bytes);
  read("max_profile_bytes", limits.max_profile_bytes);
  read("max_profile_frames", limits.max_profile_frames);
  read("max_line_bytes", limits.max_line_bytes);
  read("max_sample_types", limits.max_sample_types);
  read("max_buffered_bytes", limits.max_buffered_bytes);
  read("max_connections", limits.max_connections);
  read("max_waiting_requests", limits.max_waiting_requests);
  read("max_series_labels", limits.max_series_labels);
  read("max_label_bytes", limits.max_label_bytes);
  read("max_targets", limits.max_targets);
  read("max_timeline_points", limits.max_timeline_points);
  read("max_query_seconds", limits.max_query_seconds);
  limits.max_buffered_bytes = std::max(limits.max_buffered_bytes, limits.max_body_bytes);
  return limits;
}

LoadLimits read_load_limits(const Setting& map, uint64_t memory_cap) {
  LoadLimits limits;
  limits.max_work_bytes = std::clamp(memory_cap / 4, kLeastWorkBytes, limits.max_work_bytes);
  const auto read = [&](std::string_view name, uint64_t& limit) { limit = map[name].amount(limit); };
  read("max_work_bytes", limits.max_work_bytes);
  read("max_stall_seconds", limits.max_stall_seconds);
  read("max_shutdown_seconds", limits.max_shutdown_seconds);
  read("max_tenants", limits.max_tenants);
  read("max_services", limits.max_services);
  read("max_processes", limits.max_processes);
  if (limits.max_work_bytes < kLeastWorkBytes)
    map["max_work_bytes"].refuse("it must be 32MiB at least; is its unit missing?");
  return limits;
}

StoreSettings read_storage(const Setting& map, uint64_t memory_cap) {
  StoreSettings storage;
  storage.memory_bytes = std::min(storage.memory_bytes, memory_cap / 3);
  storage.retention = map["retention"].duration(storage.retention);
  storage.retention_bytes = map["retention_size"].amount(storage.retention_bytes);
  storage.history_retention = map["history_retention"].duration(storage.history_retention);
  storage.memory_bytes = map["memory"].amount(storage.memory_bytes);
  if (map["rollup_labels"].is_given()) storage.rollup_labels.clear();
  for (const Setting& label : map["rollup_labels"].items()) storage.rollup_labels.push_back(label.text());
  map.check(storage.check());
  return storage;
}

native::BinarySettings read_binaries(const Setting& map) {
  native::BinarySettings binaries;
  for (const Setting& folder : map["debug_dirs"].items()) {
    if (folder.text().empty()) folder.refuse("this needs the path of a folder");
    binaries.debug_folders.push_back(folder.path());
  }
  binaries.memory_bytes = map["memory"].amount(binaries.memory_bytes);
  return binaries;
}

ServingSettings read_serving(const Setting& map, const Setting& access) {
  ServingSettings serving{map["path_prefix"].text(), map["tls"]["cert_file"].path(), map["tls"]["key_file"].path(),
                          map["listen"].text(), access["open"].flag(false)};
  for (const Setting& host : access["allow_hosts"].items()) serving.allowed_hosts.push_back(host.text());
  return serving;
}

WatchSettings read_findings(const Setting& map) {
  WatchSettings findings;
  findings.enabled = map["enabled"].flag(findings.enabled);
  findings.window = map["window"].duration(findings.window);
  findings.interval = map["interval"].duration(findings.interval);
  findings.cpu_percent = map["cpu_percent"].amount(findings.cpu_percent);
  map.check(findings.check());
  return findings;
}

Schedule read_schedule(const Setting& map, const Schedule& inherited) {
  return {map["scrape_interval"].duration(inherited.interval), map["scrape_timeout"].duration(inherited.timeout),
          map["cpu_duration"].duration(inherited.cpu_duration)};
}

// Finds one of Go's profiles by Parca's name for it or by Go's own, or adds another.
ProfileSource& profile_named(std::vector<ProfileSource>& profiles, std::string name) {
  if (name == "cpu" || name == "profile") name = "process_cpu";
  if (name == "heap" || name == "allocs") name = "memory";
  const auto found = std::find_if(profiles.begin(), profiles.end(), [&](const auto& p) { return p.name == name; });
  return found != profiles.end() ? *found : profiles.emplace_back(ProfileSource{name});
}

void read_nature(const Setting& map, const Schedule& schedule, ProfileSource& profile) {
  const bool timed = map["delta"].flag(profile.nature == Nature::kTimed);
  const bool cumulative = map["cumulative"].flag(profile.nature == Nature::kCumulative && !timed);
  if (timed && cumulative) map["cumulative"].refuse("a profile that is asked for with ?seconds= is not cumulative");
  if (timed && profile.name == "memory") {
    map["delta"].refuse(
        "Go would subtract the memory in use too; leave this out, and Ingle subtracts allocations only");
  }
  profile.nature = timed ? Nature::kTimed : cumulative ? Nature::kCumulative : Nature::kSnapshot;

  const Setting seconds = map["seconds"];
  profile.duration = static_cast<Nanos>(std::min<uint64_t>(seconds.amount(0), kDay / kSecond)) * kSecond;
  if (seconds && !timed) seconds.refuse("this needs `delta: true`");
  seconds.check(Schedule{schedule.interval, schedule.timeout, profile.duration}.check());
}

void read_profiles(const Setting& profiles, Job& job) {
  for (const auto& [name, map] : profiles.entries()) {
    ProfileSource& profile = profile_named(job.profiles, name);
    if (name == kMetricsEndpoint)
      map.refuse("this is no name for a profile; Prometheus series go under the job's own `metrics`");
    profile.path = map["path"].text(profile.path);
    read_nature(map, job.schedule, profile);
    if (profile.path.empty()) {
      map.refuse("this is not one of process_cpu, memory, mutex, block and goroutine, so it needs a path");
    }
    if (!map["enabled"].flag(true)) job.profiles.erase(job.profiles.begin() + (&profile - job.profiles.data()));
  }
}

TargetGroup read_group(const Setting& map, const Job& job, const Limits& limits) {
  TargetGroup group{.labels = read_labels(map["labels"])};
  for (const Setting& address : map["targets"].items()) {
    group.addresses.push_back(address.text());
    const auto target = resolve(job, {group.addresses.back(), group.labels}, limits);
    if (!target) address.refuse(target.error().message);
  }
  return group;
}

// `job` comes with the global settings.
Job read_job(const Setting& map, Job job, const Limits& limits) {
  job.name = map["job_name"].text();
  if (job.name.empty()) map.refuse("this job needs a job_name");
  job.tenant = map["tenant"].text(job.tenant);
  map["tenant"].check(check_tenant(job.tenant));
  job.schedule = read_schedule(map, job.schedule);
  map.check(job.schedule.check());
  job.scheme = to_lower(map["scheme"].text(job.scheme));
  if (job.scheme != "http" && job.scheme != "https") map["scheme"].refuse("it must be http or https");
  for (const auto& [name, values] : map["params"].entries()) {
    for (const Setting& value : values.items()) job.parameters.emplace_back(name, value.text());
  }
  job.http = read_http_options(map);
  job.path_prefix = map["profiling_config"]["path_prefix"].text();
  read_profiles(map["profiling_config"]["pprof_config"], job);
  job.metrics = read_metrics_settings(map);
  job.rules = read_relabel_rules(map["relabel_configs"]);
  job.sources = read_sources(map);
  for (const Setting& group : map["static_configs"].items()) job.groups.push_back(read_group(group, job, limits));
  return job;
}

}  // namespace

Result<Config> load_config(const ScrapeFlags& flags) {
  if (flags.config_file.empty()) return parse_config("", flags);
  const Result<std::string> yaml = read_file(flags.config_file, Limits().max_body_bytes);
  if (!yaml) return fail(Fault::kUsage, yaml.error().message);
  return parse_config(*yaml, flags);
}

Result<Config> parse_config(std::string_view yaml, const ScrapeFlags& flags) {
  INGLE_ASSIGN(const Settings settings, Settings::parse(yaml, flags.config_file));
  const Setting global = settings.root()["global"];
  Job defaults{.schedule = read_schedule(global, {}), .labels = read_labels(global["external_labels"])};
  defaults.schedule.interval = flags.interval.value_or(defaults.schedule.interval);
  defaults.schedule.cpu_duration = flags.cpu_duration.value_or(defaults.schedule.cpu_duration);

  Config config{read_limits(settings.root()["limits"], flags.memory_cap),
                read_storage(settings.root()["storage"], flags.memory_cap)};
  config.load = read_load_limits(settings.root()["limits"], flags.memory_cap);
  config.source_code = read_source_code(settings.root()["source_code"]);
  config.anonymous_read = settings.root()["access"]["anonymous_read"].flag(config.anonymous_read);
  config.binaries = read_binaries(settings.root()["binaries"]);
  config.serving = read_serving(settings.root()["server"], settings.root()["access"]);
  config.findings = read_findings(settings.root()["findings"]);
  config.cluster = read_cluster_settings(settings.root()["cluster"]);
  std::set<std::string> names;
  for (const Setting& map : settings.root()["scrape_configs"].items()) {
    config.jobs.push_back(read_job(map, defaults, config.limits));
    if (!names.insert(config.jobs.back().name).second) map["job_name"].refuse("another job has this name");
  }
  INGLE_TRY(settings.status());

  if (!flags.scrapes.empty()) INGLE_TRY(defaults.schedule.check());
  for (const std::string& flag : flags.scrapes) {
    INGLE_ASSIGN(config.jobs.emplace_back(), job_from_flag(flag, defaults.schedule));
    config.jobs.back().labels = defaults.labels;
  }
  return config;
}

}  // namespace ingle
