#include "collect/discovery/pod_targets.h"

#include "base/testing/results.h"
#include "collect/config.h"

namespace ingle {
namespace {

using testing::fails_with;
using testing::must;

constexpr std::string_view kList = R"({"kind": "PodList", "metadata": {"resourceVersion": "7", "continue": "more"},
"items": [{
  "metadata": {"namespace": "prod", "name": "shop-1", "uid": "u1", "labels": {"app.kubernetes.io/name": "shop"},
    "annotations": {"a/b": "c"},
    "ownerReferences": [{"kind": "ReplicaSet", "name": "shop", "controller": true}, {"kind": "Other", "name": "o"}]},
  "spec": {"nodeName": "n1",
    "initContainers": [{"name": "done", "ports": [{"containerPort": 1}]}, {"name": "sidecar"}],
    "containers": [
      {"name": "proxy", "ports": [{"name": "web", "containerPort": 80, "protocol": "TCP"}]},
      {"name": "app", "image": "shop:1", "ports": [{"name": "api", "containerPort": 8080, "protocol": "TCP"},
                                                   {"name": "pprof", "containerPort": 9000, "protocol": "TCP"}]}]},
  "status": {"phase": "Running", "podIP": "127.0.0.5", "hostIP": "127.0.0.1",
    "conditions": [{"type": "Initialized", "status": "False"}, {"type": "Ready", "status": "True"}],
    "containerStatuses": [{"name": "app", "containerID": "c://1"}],
    "initContainerStatuses": [{"name": "done", "state": {"terminated": {}}}, {"name": "sidecar", "state": {"running": {}}}]}
}]})";

Pod pod_with(const Labels& annotations) {
  Pod pod = must(parse_pod_page(kList)).pods.at(0);
  for (const auto& [name, value] : annotations) pod.annotations["profiles.grafana.com/" + name] = value;
  return pod;
}

ResolvedTargets resolved(const Pod& pod, const std::string& rules = "") {
  const Config config = must(parse_config("scrape_configs: [{job_name: pods, relabel_configs: [" + rules + "]}]", {}));
  return resolve_all(config.jobs[0], pod, config.limits);
}

// "container URL" for each endpoint.
using Scrapes = std::vector<std::string>;

Scrapes scrapes_of(const ResolvedTargets& resolution) {
  Scrapes scrapes;
  for (const Target& target : resolution.targets) {
    for (const Endpoint& endpoint : target.endpoints) {
      scrapes.push_back(target.labels.at("container") + " " + endpoint.url.text());
    }
  }
  return scrapes;
}

TEST(Pod, MessagesOfTheApiAreRead) {
  const PodPage page = must(parse_pod_page(kList));
  EXPECT_EQ(page.version + page.next, "7more");
  EXPECT_EQ(page.pods.at(0).containers.size(), 3U);
  EXPECT_EQ(page.pods.at(0).containers.back().name, "sidecar");
  EXPECT_TRUE(fails_with(parse_pod_page("{}"), "expected a list of pods"));
  EXPECT_TRUE(fails_with(parse_pod_page(kList.substr(0, 200)), "expected a list of pods"));

  const PodEvent odd = must(parse_pod_event(R"({"type": "ADDED", "object": {"spec": 1, "status": {"phase": []}}})"));
  EXPECT_FALSE(odd.pod.is_running());
  EXPECT_EQ(must(parse_pod_event(R"({"type": "ERROR", "object": {"code": 410}})")).type, PodEvent::Type::kExpired);
  EXPECT_TRUE(fails_with(parse_pod_event(R"({"type": "ERROR", "object": {"code": 500, "message": "ill"}})"), "ill"));
}

TEST(Pod, AnnotationsChooseTheProfilesAndTheirPorts) {
  const ResolvedTargets resolution = resolved(pod_with({{"service_name", "shop"},
                                                        {"cpu.scrape", "true"},
                                                        {"cpu.port", "8080"},
                                                        {"memory.scrape", "true"},
                                                        {"memory.port_name", "api"},
                                                        {"memory.path", "/heap"},
                                                        {"mutex.scrape", "false"},
                                                        {"block.scrape", "true"},
                                                        {"block.port", "7000"},
                                                        {"block.scheme", "https"},
                                                        {"goroutine.scrape", "true"}}));
  EXPECT_EQ(scrapes_of(resolution),
            (Scrapes{"proxy https://127.0.0.5:7000/debug/pprof/block",
                     "app http://127.0.0.5:8080/debug/pprof/profile?seconds=7", "app http://127.0.0.5:8080/heap",
                     "app http://127.0.0.5:9000/debug/pprof/goroutine"}));
  EXPECT_EQ(resolution.targets.at(1).labels, (Labels{{"service_name", "shop"},
                                                     {"namespace", "prod"},
                                                     {"pod", "shop-1"},
                                                     {"container", "app"},
                                                     {"instance", "127.0.0.5:8080"}}));
  EXPECT_EQ(resolution.problem, "");
}

TEST(Pod, AWrongAnnotationLeavesOutItsProfileOnly) {
  const std::map<std::string, std::string> mistakes = {
      {"cpu.port", "70000"}, {"cpu.port_name", "none"}, {"cpu.scheme", "ftp"}, {"cpu.scrape", "1"}};
  for (const auto& [name, value] : mistakes) {
    const ResolvedTargets resolution =
        resolved(pod_with({{name, value}, {"cpu.scrape", "true"}, {"mutex.scrape", "true"}}));
    EXPECT_EQ(scrapes_of(resolution), Scrapes{"app http://127.0.0.5:9000/debug/pprof/mutex"});
    EXPECT_TRUE(resolution.problem.starts_with("pod prod/shop-1: profiles.grafana.com/" + name)) << resolution.problem;
  }
  EXPECT_NE(resolved(pod_with({{"cpu.scrape", "true"}, {"cpu.port", "http"}})).problem, "");
}

TEST(Pod, RulesSeeTheUsualLabels) {
  Pod pod = pod_with({});
  pod.ip = "::1";
  const auto targets = resolved(pod, "{action: keep}, {action: labelmap, regex: '__meta_kubernetes_(.+)'}").targets;
  EXPECT_EQ(targets.at(0).labels, (Labels{{"service_name", "prod/app"},
                                          {"instance", "[::1]:9000"},
                                          {"namespace", "prod"},
                                          {"pod", "shop-1"},
                                          {"container", "app"},
                                          {"pod_name", "shop-1"},
                                          {"pod_uid", "u1"},
                                          {"pod_ip", "::1"},
                                          {"pod_host_ip", "127.0.0.1"},
                                          {"pod_node_name", "n1"},
                                          {"pod_phase", "Running"},
                                          {"pod_ready", "true"},
                                          {"pod_controller_kind", "ReplicaSet"},
                                          {"pod_controller_name", "shop"},
                                          {"pod_container_name", "app"},
                                          {"pod_container_image", "shop:1"},
                                          {"pod_container_id", "c://1"},
                                          {"pod_container_init", "false"},
                                          {"pod_container_port_name", "pprof"},
                                          {"pod_container_port_number", "9000"},
                                          {"pod_container_port_protocol", "TCP"},
                                          {"pod_label_app_kubernetes_io_name", "shop"},
                                          {"pod_labelpresent_app_kubernetes_io_name", "true"},
                                          {"pod_annotation_a_b", "c"},
                                          {"pod_annotationpresent_a_b", "true"}}));
  EXPECT_EQ(targets.size(), 1U);
}

TEST(Pod, PortsThatRulesSendToOneAddressAreOneTarget) {
  const auto targets =
      resolved(pod_with({}),
               "{source_labels: [__meta_kubernetes_pod_ip], target_label: __address__, replacement: '$1:80'}")
          .targets;
  ASSERT_EQ(targets.size(), 1U);
  EXPECT_EQ(targets[0].labels.at("container"), "proxy");
  EXPECT_EQ(targets[0].endpoints.size(), go_profiles().size());
}

TEST(Pod, WithoutAnnotationsARuleMustChooseIt) {
  const std::string shard =
      "{action: hashmod, source_labels: [pod], modulus: 1, target_label: __n}, {action: keep, source_labels: [__n]}";
  for (const std::string& rules : {std::string(), std::string("{target_label: a, replacement: b}"), shard}) {
    EXPECT_TRUE(resolved(pod_with({}), rules).targets.empty()) << rules;
    EXPECT_EQ(resolved(pod_with({{"cpu.scrape", "true"}}), rules).targets.size(), 1U) << rules;
  }
  EXPECT_TRUE(resolved(pod_with({{"cpu.scrape", "false"}}), "{action: keep}").targets.empty());
  EXPECT_TRUE(resolved(pod_with({{"cpu.scrape", "true"}}), "{action: drop}").targets.empty());
}

}  // namespace
}  // namespace ingle
