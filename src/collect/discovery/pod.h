// Kubernetes pods, as far as discovery needs them, and the API's messages that carry them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "profile/series.h"

namespace ingle {

struct ContainerPort {
  std::string name;
  std::string number;
  std::string protocol;
};

struct Container {
  std::string name;
  std::string image;
  std::string id;
  bool is_init = false;
  std::vector<ContainerPort> ports;
};

struct Pod {
  std::string name_space;
  std::string name;
  std::string uid;
  std::string ip;
  std::string host_ip;
  std::string node;
  std::string phase;
  std::string ready = "unknown";  // Or "true" or "false".
  std::string controller_kind;
  std::string controller_name;
  Labels labels;
  Labels annotations;
  std::vector<Container> containers;  // The ordinary ones, then the init containers that still run, as sidecars do.

  bool is_running() const { return phase == "Running" && !ip.empty() && !containers.empty(); }
};

struct PodPage {
  std::vector<Pod> pods;
  std::string version;  // The resourceVersion to watch from.
  std::string next;     // The `continue` token. Empty on the last page.
};

// One line of a watch.
struct PodEvent {
  enum class Type {
    kChanged,   // Added or modified.
    kDeleted,   // Or no longer selected.
    kBookmark,  // Only the version has moved.
    kExpired,   // The server no longer has the version that was asked for.
  };

  Type type = Type::kBookmark;
  Pod pod;
  std::string version;
};

Result<PodPage> parse_pod_page(std::string_view json);

// An error event other than expiry is a failure.
Result<PodEvent> parse_pod_event(std::string_view json);

// The explanation in the body of a refusal, or nothing if it is not the API's own.
std::string parse_refusal(std::string_view json);

}  // namespace ingle
