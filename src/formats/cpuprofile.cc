#include "formats/cpuprofile.h"

#include <algorithm>
#include <map>

#include "formats/v8/recording.h"

namespace ingle {
namespace {

bool has_v8_keys(const JsonKeys& keys) {
  if (keys.has("callFrame") || keys.has("timeDeltas") || keys.has_outer("traceEvents")) return true;
  if (keys.has("head") && (keys.has("functionName") || keys.has("callUID") || keys.has("hitCount"))) return true;
  if (keys.outer.empty()) return keys.has("ph") && keys.has("pid");  // A trace that is a bare list.
  // One long list may fill all that is seen.
  return std::all_of(keys.all.begin(), keys.all.end(),
                     [](std::string_view key) {
                       return key == "samples" || key == "timestamps" || key == "startTime" || key == "endTime" ||
                              key == "nodes" || key == "id" || key == "head" || key == "children";
                     }) &&
         (keys.has_outer("samples") || keys.has_outer("timestamps") || keys.has_outer("nodes") ||
          keys.has_outer("head"));
}

// Two profilers can sample one thread at once. Only the one with the most samples then counts.
void drop_overlaps(std::vector<v8::Recording>& recordings, SampleBuilder& samples) {
  if (recordings.size() < 2) return;
  std::stable_sort(recordings.begin(), recordings.end(),
                   [](const auto& a, const auto& b) { return a.samples.size() > b.samples.size(); });
  std::map<decltype(v8::Recording::thread_id), std::map<double, double>> covered;  // From the end to the start.
  for (v8::Recording& recording : recordings) {
    const std::vector<double> times = v8::sample_times(recording);
    if (times.empty() || !recording.start) continue;
    const auto [first, last] = std::minmax_element(times.begin(), times.end());
    std::map<double, double>& ranges = covered[recording.thread_id];
    if (const auto next = ranges.upper_bound(*first); next != ranges.end() && next->second < *last) {
      recording.nodes.clear();
      samples.warn("the trace has several profiles of one thread at one time, of which only the longest is read");
    } else {
      ranges.emplace(*last, *first);
    }
  }
  std::erase_if(recordings, [](const v8::Recording& recording) { return recording.nodes.empty(); });
}

}  // namespace

bool looks_like_cpuprofile(std::string_view start) { return find_json(start, has_v8_keys).has_value(); }

Result<Profile> read_cpuprofile(Input& input, const Limits& limits) {
  INGLE_ASSIGN(JsonReader json, JsonReader::open(input, has_v8_keys));
  INGLE_ASSIGN(std::vector<v8::Recording> recordings, v8::parse(json, limits));
  ProfileBuilder out;
  for (const std::string& warning : json.warnings()) out.samples().warn(warning);
  drop_overlaps(recordings, out.samples());
  for (const v8::Recording& recording : recordings) INGLE_TRY(v8::add_recording(recording, out));
  return std::move(out).finish();
}

}  // namespace ingle
