// Where a job discovers targets. docs/reference/discovery.md describes the settings.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "base/time.h"
#include "client/http_options.h"
#include "client/url.h"

namespace ingle {

struct FileSourceConfig {
  static constexpr std::string_view kMechanism = "file";

  std::vector<std::string> patterns;  // For glob(3).
  Nanos refresh_interval = 5 * kMinute;
};

struct HttpSourceConfig {
  static constexpr std::string_view kMechanism = "http";

  Url url;
  HttpOptions http;
  Nanos refresh_interval = kMinute;
};

// The pods of one namespace, or of all.
struct KubernetesSourceConfig {
  static constexpr std::string_view kMechanism = "kubernetes";

  Url server;
  HttpOptions http;
  std::string name_space;  // Empty for all.
  std::string label_selector;
  std::string field_selector;
};

using SourceConfig = std::variant<FileSourceConfig, HttpSourceConfig, KubernetesSourceConfig>;

std::string_view mechanism_of(const SourceConfig& config);

// Reads the *_sd_configs of a job, and reports mistakes to its Settings.
std::vector<SourceConfig> read_sources(const Setting& job);

}  // namespace ingle
