// What V8's profilers write, in any of its layouts, before it becomes a Profile.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/json_reader.h"
#include "profile/profile_builder.h"

namespace ingle::v8 {

struct LineTicks {
  int64_t line = 0;
  int64_t ticks = 0;
};

inline constexpr size_t kNoNode = SIZE_MAX;

// A node of the call tree. Its place in the tree is given in one of three ways.
struct CallNode {
  std::optional<int64_t> id;
  std::optional<int64_t> parent_id;
  std::vector<int64_t> child_ids;
  size_t nested_in = kNoNode;  // A position in Recording::nodes.

  std::string_view name;
  std::string_view url;
  int64_t start_line = 0;  // From 1.
  int64_t column = 0;      // Of its start, from 1.
  int64_t hits = 0;
  std::optional<int64_t> bytes;  // In heap profiles.
  std::vector<LineTicks> lines;
};

// Times are in microseconds. Texts belong to the JsonReader.
struct Recording {
  std::vector<CallNode> nodes;
  std::vector<int64_t> samples;  // Ids of nodes.
  std::vector<double> deltas;    // Before each sample.
  std::vector<double> timestamps;
  std::optional<double> start;
  std::optional<double> end;
  bool in_seconds = false;                                  // The start and end, in the old layout.
  std::pair<std::string_view, std::string_view> thread_id;  // In a trace: the process and the thread.
  std::string_view thread;
};

// One recording for a .cpuprofile or .heapprofile, and one for each profile within a trace.
Result<std::vector<Recording>> parse(JsonReader& json, const Limits& limits);

// When each sample was taken. Empty if the recording does not say.
std::vector<double> sample_times(const Recording& recording);

Status add_recording(const Recording& recording, ProfileBuilder& out);

// A file:// URL as a path. Any other is kept.
std::string path_of_url(std::string_view url);

}  // namespace ingle::v8
