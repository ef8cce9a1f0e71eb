#include "collect/discovery/source_config.h"

#include <cstdlib>

#include "base/files.h"
#include "base/testing/results.h"
#include "base/testing/temporary_folder.h"
#include "collect/config.h"
#include "collect/discovery/cluster.h"

namespace ingle {
namespace {

using testing::fails_with;
using testing::must;

Result<std::vector<SourceConfig>> sources_of(const std::string& line, const std::string& path = "ingle.yaml") {
  INGLE_ASSIGN(const Config config, parse_config("scrape_configs:\n- job_name: a\n  " + line, {.config_file = path}));
  return config.jobs[0].sources;
}

TEST(SourceConfig, PatternsStartAtTheConfigurationsFolder) {
  const auto sources = must(sources_of("file_sd_configs: [{files: ['*.json', /a.yml]}]", "/etc/[x]/ingle.yaml"));
  EXPECT_EQ(std::get<FileSourceConfig>(sources.at(0)).patterns,
            (std::vector<std::string>{"/etc/\\[x]/*.json", "/a.yml"}));
}

TEST(SourceConfig, EachNamespaceIsASource) {
  const auto sources = must(sources_of(
      "kubernetes_sd_configs: [{role: pod, api_server: 'https://api', bearer_token: t, namespaces: {names: [b, a, b]},"
      " selectors: [{role: pod, label: app=shop}]}]"));
  ASSERT_EQ(sources.size(), 2U);
  const auto& second = std::get<KubernetesSourceConfig>(sources[1]);
  EXPECT_EQ(second.name_space, "b");
  EXPECT_EQ(second.label_selector, "app=shop");
  EXPECT_EQ(second.http.credentials.value, "t");
}

TEST(SourceConfig, EachMistakeGetsItsLineAndCause) {
  const std::string pods = "kubernetes_sd_configs: [{role: pod, ";
  const std::map<std::string, std::string> mistakes = {
      {"file_sd_configs: [{files: [a.txt]}]", "ingle.yaml line 3: files: \"a.txt\" must end in .json"},
      {"file_sd_configs: [{}]", "needs a list of files"},
      {"http_sd_configs: [{url: 'a:1'}]", "url: it must be given, and start with http://"},
      {"http_sd_configs: [{url: 'http://a', refresh_interval: 1ms}]", "100ms or more"},
      {"kubernetes_sd_configs: [{role: node, api_server: a}]", "role: \"node\" is not supported; the one role is pod"},
      {"kubernetes_sd_configs: [{api_server: a}]", "role: it must be given"},
      {pods + "api_server: a, kubeconfig_file: b}]", "not both"},
      {pods + "bearer_token: t}]", "need an api_server"},
      {pods + "kubeconfig_file: gone}]", "kubeconfig_file: cannot read gone"},
      {pods + "api_server: a, namespaces: {names: [a/b]}}]", "not the name of a namespace"},
      {pods + "api_server: a, selectors: [{role: pod}, {role: pod}]}]", "give one selector"}};
  for (const auto& [line, message] : mistakes) EXPECT_TRUE(fails_with(sources_of(line), message)) << line;
}

TEST(Cluster, APodUsesItsServiceAccount) {
  const testing::TemporaryFolder folder;
  setenv("KUBERNETES_SERVICE_HOST", "::1", 1);
  setenv("KUBERNETES_SERVICE_PORT", "443", 1);
  EXPECT_TRUE(fails_with(own_cluster(folder.path()), "no service account"));
  must(write_file(folder / "token", "t"));
  const Cluster cluster = must(own_cluster(folder.path()));
  EXPECT_EQ(cluster.server.text(), "https://[::1]:443/");
  EXPECT_EQ(cluster.http, (HttpOptions{.credentials = {.file = folder / "token"}, .ca_file = folder / "ca.crt"}));
  unsetenv("KUBERNETES_SERVICE_HOST");
  unsetenv("KUBERNETES_SERVICE_PORT");
  EXPECT_TRUE(fails_with(own_cluster(folder.path()), "this is not a pod"));
}

TEST(Cluster, AKubeconfigGivesItsCurrentContext) {
  const testing::TemporaryFolder folder;
  const auto cluster_of = [&](const std::string& context) {
    must(write_file(folder / "config", "current-context: " + context + R"(
apiVersion: v1
contexts:
- {name: cloud, context: {cluster: b, user: plugin}}
- {name: home, context: {cluster: b, user: me, namespace: any}}
clusters:
- {name: a, cluster: {server: "https://a"}}
- {name: b, cluster: {server: "https://b:6443", certificate-authority-data: UEVNIDE=}}
users:
- {name: me, user: {token: t}}
- {name: plugin, user: {exec: {command: login}}}
)"));
    return read_kubeconfig(folder / "config");
  };
  const Cluster cluster = must(cluster_of("home"));
  EXPECT_EQ(cluster.server.authority(), "b:6443");
  EXPECT_EQ(cluster.http, (HttpOptions{.credentials = {.value = "t"}, .ca = "PEM 1"}));
  EXPECT_TRUE(fails_with(cluster_of("cloud"), "config line 11: exec: this is not supported"));
  EXPECT_TRUE(fails_with(cluster_of("away"), "line 1: current-context: there is no context \"away\""));
}

}  // namespace
}  // namespace ingle
