#include "collect/discovery/pod_targets.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.h"

namespace ingle {
namespace {

constexpr std::string_view kMeta = "__meta_kubernetes_";
constexpr std::string_view kAnnotationPrefix = "profiles.grafana.com/";
constexpr int64_t kLastPort = 65535;

// A port of a container. Its number is empty for a container that declares none.
struct Door {
  const Container* container;
  ContainerPort port;
};

// Lower is likelier to serve profiles.
int rank_of(const ContainerPort& port) {
  if (port.number.empty()) return 2;
  if (!port.protocol.empty() && port.protocol != "TCP") return 3;
  return port.name.find("pprof") != std::string::npos || port.number == "6060" ? 0 : 1;
}

// The likeliest comes first.
std::vector<Door> doors_of(const Pod& pod) {
  std::vector<Door> doors;
  for (const Container& container : pod.containers) {
    for (const ContainerPort& port : container.ports) doors.push_back({&container, port});
    if (container.ports.empty()) doors.push_back({&container, {}});
  }
  std::stable_sort(doors.begin(), doors.end(), [](auto& a, auto& b) { return rank_of(a.port) < rank_of(b.port); });
  return doors;
}

std::string_view annotation(const Pod& pod, std::string_view name) {
  return trim(label_value(pod.annotations, fmt::format("{}{}", kAnnotationPrefix, name)));
}

// `kind` is "label" or "annotation".
void add_meta_labels(std::string_view kind, const Labels& given, Labels& labels) {
  for (const auto& [key, value] : given) {
    std::string name = key;
    std::replace_if(
        name.begin(), name.end(), [](char c) { return !is_letter(c) && !is_digit(c); }, '_');
    labels[fmt::format("{}pod_{}_{}", kMeta, kind, name)] = value;
    labels[fmt::format("{}pod_{}present_{}", kMeta, kind, name)] = "true";
  }
}

Candidate candidate_at(const Pod& pod, const Door& door) {
  const Container& container = *door.container;
  Labels labels = {{"namespace", pod.name_space},
                   {"pod", pod.name},
                   {"container", container.name},
                   {std::string(kServiceLabel), std::string(annotation(pod, kServiceLabel))}};
  const std::initializer_list<std::pair<std::string_view, std::string_view>> meta = {
      {"namespace", pod.name_space},
      {"pod_name", pod.name},
      {"pod_uid", pod.uid},
      {"pod_ip", pod.ip},
      {"pod_host_ip", pod.host_ip},
      {"pod_node_name", pod.node},
      {"pod_phase", pod.phase},
      {"pod_ready", pod.ready},
      {"pod_controller_kind", pod.controller_kind},
      {"pod_controller_name", pod.controller_name},
      {"pod_container_name", container.name},
      {"pod_container_image", container.image},
      {"pod_container_id", container.id},
      {"pod_container_init", container.is_init ? "true" : "false"},
      {"pod_container_port_name", door.port.name},
      {"pod_container_port_number", door.port.number},
      {"pod_container_port_protocol", door.port.protocol}};
  for (const auto& [name, value] : meta) labels.emplace(fmt::format("{}{}", kMeta, name), value);
  add_meta_labels("label", pod.labels, labels);
  add_meta_labels("annotation", pod.annotations, labels);
  return {host_and_port(pod.ip, door.port.number), std::move(labels),
          fmt::format("{}/{}", pod.name_space, container.name)};
}

bool is_annotated(const Pod& pod) {
  return std::any_of(pod.annotations.begin(), pod.annotations.end(), [](const auto& entry) {
    return entry.first.starts_with(kAnnotationPrefix) && entry.first.ends_with(".scrape");
  });
}

// The annotations of one profile.
struct Wish {
  std::string name;  // As the annotations spell it.
  const Pod& pod;

  std::string_view operator[](std::string_view key) const { return annotation(pod, fmt::format("{}.{}", name, key)); }

  Failure mistake(std::string_view key, std::string_view cause) const {
    return fail(Fault::kUsage,
                fmt::format("{}{}.{}: {} {}", kAnnotationPrefix, name, key, in_quotes((*this)[key]), cause));
  }
};

// A name must be declared. A number need not be, and wins over the number of a named port.
Result<Door> wished_door(const Wish& wish) {
  const std::vector<Door> doors = doors_of(wish.pod);
  const std::string_view name = wish["port_name"];
  const std::string_view number = wish["port"];
  if (const auto parsed = parse_integer(number); !number.empty() && (parsed < 1 || parsed > kLastPort)) {
    return wish.mistake("port", "is not the number of a port");
  }
  const auto found = std::find_if(doors.begin(), doors.end(), [&](const Door& door) {
    return name.empty() ? number.empty() || door.port.number == number : door.port.name == name;
  });
  if (found == doors.end() && !name.empty()) return wish.mistake("port_name", "is not a port of this pod");
  Door door = found != doors.end() ? *found : Door{&wish.pod.containers.front(), {}};
  if (!number.empty()) door.port.number = number;
  if (door.port.number.empty()) return wish.mistake("scrape", "needs a port, since the pod declares none");
  return door;
}

// By port and scheme, so that profiles which share those are one target.
using WishedCandidates = std::map<std::pair<std::string, std::string>, Candidate>;

Status add_wish(const Pod& pod, const std::string& profile, WishedCandidates& candidates) {
  const Wish wish{profile == "process_cpu" ? "cpu" : profile, pod};
  const std::string scrape = to_lower(wish["scrape"]);
  if (scrape.empty() || scrape == "false") return {};
  if (scrape != "true") return wish.mistake("scrape", "is neither true nor false");
  const std::string scheme = to_lower(wish["scheme"]);
  if (!scheme.empty() && scheme != "http" && scheme != "https") return wish.mistake("scheme", "is not http or https");
  INGLE_ASSIGN(const Door door, wished_door(wish));

  Candidate& candidate = candidates[{door.port.number, scheme}];
  if (!candidate.profiles) {
    candidate = candidate_at(pod, door);
    candidate.labels["__scheme__"] = scheme;
    candidate.profiles.emplace();
    candidate.has_metrics = candidates.size() == 1;  // The job's first profile is usually the CPU's.
  }
  candidate.profiles->emplace(profile, wish["path"]);
  return {};
}

void note(const Error& error, ResolvedTargets& resolution) {
  if (resolution.problem.empty()) resolution.problem = error.message;
}

ResolvedTargets resolve_annotated(const Job& job, const Pod& pod, const Limits& limits) {
  ResolvedTargets resolution;
  WishedCandidates candidates;
  for (const ProfileSource& profile : job.profiles) {
    if (const Status added = add_wish(pod, profile.name, candidates); !added) note(added.error(), resolution);
  }
  for (const auto& [place, candidate] : candidates) {
    auto target = resolve(job, candidate, limits);
    if (!target) note(target.error(), resolution);
    if (target && *target) resolution.targets.push_back(std::move(**target));
  }
  return resolution;
}

// Rules that only add labels, drop some pods or split them into shards must not turn on every port in the cluster.
bool chooses_pods(const std::vector<RelabelRule>& rules) {
  using Action = RelabelRule::Action;
  std::set<std::string> shards;
  for (const RelabelRule& rule : rules) {
    if (rule.action == Action::kHashMod) shards.insert(rule.target_label);
    const bool keeps = rule.action == Action::kKeep || rule.action == Action::kKeepEqual;
    const bool by_shard = rule.source_labels.size() == 1 && shards.contains(rule.source_labels[0]);
    if ((keeps && !by_shard) || rule.target_label == "__address__") return true;
  }
  return false;
}

// One target at most. If the rules send several ports to one address, the container that declares it gives the labels.
ResolvedTargets resolve_by_rules(const Job& job, const Pod& pod, const Limits& limits) {
  ResolvedTargets resolution;
  for (const Door& door : doors_of(pod)) {
    auto target = resolve(job, candidate_at(pod, door), limits);
    if (!target) note(target.error(), resolution);
    if (!target || !*target) continue;
    const auto url = Url::parse((*target)->url);
    const bool declares_it = url && url->port == door.port.number;
    if (resolution.targets.empty() || (declares_it && resolution.targets[0].url == (*target)->url)) {
      resolution.targets = {std::move(**target)};
    }
  }
  if (!resolution.targets.empty()) resolution.problem.clear();
  return resolution;
}

}  // namespace

ResolvedTargets resolve_all(const Job& job, const Pod& pod, const Limits& limits) {
  ResolvedTargets resolution;
  if (is_annotated(pod)) {
    resolution = resolve_annotated(job, pod, limits);
  } else if (chooses_pods(job.rules)) {
    resolution = resolve_by_rules(job, pod, limits);
  }
  if (!resolution.problem.empty()) resolution.problem.insert(0, fmt::format("pod {}/{}: ", pod.name_space, pod.name));
  return resolution;
}

}  // namespace ingle
