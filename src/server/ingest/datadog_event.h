// The form that Datadog's profilers send: files, and an event that says whose they are.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/limits.h"
#include "profile/series.h"
#include "server/ingest/upload_rules.h"

namespace ingle {

struct DatadogEvent {
  std::string family;  // "go", "python", "java"
  Labels labels;       // From the tags that stay the same while the process lives.
  StatedTimes times;
  std::optional<int64_t> sequence;  // How many uploads the profiler has made before this one.
  std::optional<int64_t> requests;  // Of all endpoints, between the two times.
  std::vector<std::string> warnings;
};

struct DatadogFile {
  std::string_view name;  // "delta-heap.pprof"
  std::string_view content;
};

struct DatadogForm {
  DatadogEvent event;
  std::vector<DatadogFile> files;  // They lie in the body, and may be compressed.
};

Result<DatadogForm> read_datadog_form(std::string_view content_type, std::string_view body, const Limits& limits);

}  // namespace ingle
