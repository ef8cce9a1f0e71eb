// Finds a Kubernetes API server, and the credentials for it.
#pragma once

#include <string>
#include <string_view>

#include "base/result.h"
#include "client/http_options.h"
#include "client/url.h"

namespace ingle {

// Where Kubernetes puts `token`, `ca.crt` and `namespace` in a pod.
inline constexpr std::string_view kServiceAccountFolder = "/var/run/secrets/kubernetes.io/serviceaccount";

struct Cluster {
  Url server;
  HttpOptions http;
};

// The cluster that this process runs in, by its environment and the service account in `folder`.
Result<Cluster> own_cluster(std::string_view folder);

// The current context of a kubeconfig file. Credentials that a program would have to fetch are refused.
Result<Cluster> read_kubeconfig(const std::string& path);

}  // namespace ingle
