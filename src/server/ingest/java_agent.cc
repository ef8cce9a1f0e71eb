#include "server/ingest/java_agent.h"

#include <algorithm>
#include <array>

#include "base/gzip.h"
#include "base/hash.h"
#include "base/input.h"
#include "formats/jfr.h"
#include "formats/jfr/contexts.h"
#include "symbols/demangle.h"

namespace ingle {
namespace {

// The reader's names for the counts and weights of events, and those that Java's dashboards ask for.
constexpr auto kRenamed = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"jdk.ObjectAllocationInNewTLAB", "alloc_in_new_tlab_objects"},
    {"jdk.ObjectAllocationInNewTLAB.tlabSize", "alloc_in_new_tlab_bytes"},
    {"jdk.ObjectAllocationOutsideTLAB", "alloc_outside_tlab_objects"},
    {"jdk.ObjectAllocationOutsideTLAB.allocationSize", "alloc_outside_tlab_bytes"},
    {"jdk.JavaMonitorEnter", "mutex_count"},
    {"jdk.JavaMonitorEnter.duration", "mutex_duration"},
    {"jdk.ThreadPark", "block_count"},
    {"jdk.ThreadPark.duration", "block_duration"},
});

// Classes of events, by the start of their names, and a usual type that says all that they do.
constexpr auto kSummedUp = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"jdk.ExecutionSample", "cpu"},
    {"jdk.ExecutionSample", "wall"},
    {"jdk.CPUTimeSample", "cpu"},
    {"datadog.ExecutionSample", "cpu"},
    {"profiler.WallClockSample", "wall"},
    {"datadog.MethodSample", "wall"},
    {"jdk.ObjectAllocation", "alloc_space"},
    {"datadog.ObjectSample", "alloc_space"},
    {"profiler.LiveObject", "inuse_space"},
    {"datadog.HeapLiveObject", "inuse_space"},
});

constexpr auto kUsualTypes =
    std::to_array<std::string_view>({"cpu", "wall", "alloc_space", "alloc_objects", "inuse_space", "inuse_objects"});

// Leaves the columns of usual types in `columns`, and returns those of other events.
std::vector<Column> take_other_events(std::vector<Column>& columns) {
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const Column& column : columns) names.push_back(column.type.name);
  std::vector<Column> others;
  for (Column& column : std::exchange(columns, {})) {
    std::string& name = column.type.name;
    const auto* renamed = std::find_if(kRenamed.begin(), kRenamed.end(), [&](auto pair) { return pair.first == name; });
    const bool is_summed_up = std::any_of(kSummedUp.begin(), kSummedUp.end(), [&](auto pair) {
      return name.starts_with(pair.first) && std::find(names.begin(), names.end(), pair.second) != names.end();
    });
    if (renamed != kRenamed.end()) name = renamed->second;
    if (renamed != kRenamed.end() || std::find(kUsualTypes.begin(), kUsualTypes.end(), name) != kUsualTypes.end()) {
      columns.push_back(std::move(column));
    } else if (!is_summed_up && name != "delay" && name != "contentions") {  // These two add up mutex and block.
      others.push_back(std::move(column));
    }
  }
  return others;
}

}  // namespace

Status add_jfr(Delivery& delivery, Upload upload, const JfrParts& parts, StatedTimes stated, Nanos cpu_period) {
  Gzip gzip;
  const Result<std::string_view> labels = gzip.expand(parts.labels, delivery.limits().max_profile_bytes);
  Result<jfr::Contexts> contexts = labels ? jfr::Contexts::parse(*labels) : Failure(labels.error());
  if (!contexts) {
    delivery.repair("bad_label", "the part named labels is passed over: " + contexts.error().message);
    contexts = jfr::Contexts();
  }
  INGLE_ASSIGN(Input input, Input::of_bytes(parts.recording, delivery.limits()));
  INGLE_ASSIGN(const std::string_view recording, input.whole());
  INGLE_ASSIGN(Profile profile,
               in_context("as jfr", read_agent_jfr(recording, *contexts, cpu_period, delivery.limits())));
  upload.body_hash = fingerprint(recording);
  upload.profile = with_demangled_names(std::move(profile));

  // A recording is stamped with its start, whatever its types.
  Nanos& own_time = upload.profile.metadata.time;
  if (!is_real_time(stated.from.value_or(0)) && is_real_time(own_time)) stated.from = own_time;
  own_time = 0;
  for (LabelSet& set : upload.profile.label_sets) {
    for (SampleLabel& label : set) {
      if (label.key == "thread") label.key = "thread_name";
    }
  }

  std::vector<Column> usual = std::exchange(upload.profile.columns, {});
  std::vector<Column> others = take_other_events(usual);
  if (!others.empty()) {
    Upload rest = upload;
    rest.series.name = "jfr";
    rest.profile.columns = std::move(others);
    rest.profile.metadata.period = {};
    upload.profile.warnings.clear();
    delivery.add(std::move(rest), stated);
  }
  upload.profile.columns = std::move(usual);
  upload.series.name.clear();
  if (!upload.profile.columns.empty()) delivery.add(std::move(upload), stated);
  return {};
}

}  // namespace ingle
