#include "collect/discovery/cluster.h"

#include <fmt/core.h>

#include "base/base64.h"
#include "base/files.h"
#include "base/limits.h"
#include "base/text.h"
#include "settings/settings.h"

namespace ingle {
namespace {

std::string read_base64(const Setting& setting) {
  std::optional<std::string> bytes = from_base64(setting.text());
  if (!bytes) setting.refuse("this is not base64");
  return std::move(bytes).value_or("");
}

// A kubeconfig has `clusters: [{name: N, cluster: {...}}]`, and the same for contexts and users.
Setting entry_named(const Setting& root, const std::string& kind, const Setting& name) {
  for (const Setting& entry : root[kind + "s"].items()) {
    if (entry["name"].text() == name.text()) return entry[kind];
  }
  name.refuse(name.text().empty() ? "it must be given"
                                  : fmt::format("there is no {} {}", kind, in_quotes(name.text())));
  return root[kind];
}

// Data in place wins over a file.
void read_pem(const Setting& map, const std::string& key, std::string& pem, std::string& file) {
  pem = read_base64(map[key + "-data"]);
  if (pem.empty()) file = map[key].readable_path();
}

void read_user(const Setting& user, HttpOptions& http) {
  for (const char* key : {"exec", "auth-provider", "as"}) {
    if (user[key]) user[key].refuse("this is not supported; use a token or a client certificate");
  }
  read_pem(user, "client-certificate", http.cert, http.cert_file);
  read_pem(user, "client-key", http.key, http.key_file);
  http.credentials = {user["token"].text(), user["tokenFile"].readable_path()};
  http.user = user["username"].text();
  http.password.value = user["password"].text();
}

}  // namespace

Result<Cluster> own_cluster(std::string_view folder) {
  const std::string_view host = environment_variable("KUBERNETES_SERVICE_HOST");
  const std::string_view port = environment_variable("KUBERNETES_SERVICE_PORT");
  if (host.empty() || port.empty()) {
    return fail(
        Fault::kUsage,
        "this is not a pod (KUBERNETES_SERVICE_HOST and _PORT are not set); give api_server or kubeconfig_file");
  }
  Cluster cluster;
  INGLE_ASSIGN(cluster.server, Url::parse("https://" + host_and_port(host, port)));
  cluster.http.credentials.file = fmt::format("{}/token", folder);
  cluster.http.ca_file = fmt::format("{}/ca.crt", folder);
  INGLE_TRY(in_context("the pod has no service account", read_file(cluster.http.credentials.file, kMiB)));
  return cluster;
}

Result<Cluster> read_kubeconfig(const std::string& path) {
  INGLE_ASSIGN(const std::string yaml, read_file(path, Limits().max_body_bytes));
  INGLE_ASSIGN(const Settings settings, Settings::parse(yaml, path));
  const Setting root = settings.root();
  const Setting context = entry_named(root, "context", root["current-context"]);
  const Setting map = entry_named(root, "cluster", context["cluster"]);

  Cluster cluster{read_url(map["server"])};
  read_pem(map, "certificate-authority", cluster.http.ca, cluster.http.ca_file);
  cluster.http.server_name = map["tls-server-name"].text();
  cluster.http.insecure_skip_verify = map["insecure-skip-tls-verify"].flag(false);
  cluster.http.proxy_url = map["proxy-url"].text();
  if (!context["user"].text().empty()) read_user(entry_named(root, "user", context["user"]), cluster.http);
  INGLE_TRY(settings.status_of_known_keys());
  return cluster;
}

}  // namespace ingle
