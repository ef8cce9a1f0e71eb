#include "formats/jfr/sampling.h"

#include <algorithm>
#include <optional>

#include "base/text.h"
#include "profile/profile.h"

namespace ingle::jfr {
namespace {

// What async-profiler does where its settings say 0.
constexpr Nanos kAsyncCpuPeriod = 10 * kMillisecond;
constexpr Nanos kAsyncWallPeriod = 50 * kMillisecond;

struct Settings {
  Nanos period = 0;   // The JDK's.
  std::string event;  // These three are async-profiler's.
  std::optional<int64_t> interval;
  std::optional<int64_t> wall;
  bool has_event = false;
  std::optional<Sampling> datadog;
};

// "20 ms". Zero for what is no length, such as "everyChunk".
Nanos parse_period(std::string_view text) {
  const size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const std::string_view unit = trim(text.substr(digits));
  const Nanos scale = unit == "m" ? kMinute : nanoseconds_in(unit);
  return rounded(static_cast<double>(parse_integer(text.substr(0, digits)).value_or(0)) * static_cast<double>(scale));
}

void read_setting(Chunk& chunk, const Value& event, Settings& settings) {
  const size_t subject = chunk.schema().find(chunk.member(event, "id").bits);
  if (subject == kAbsent) return;
  const std::string& about = chunk.schema().types[subject].name;
  if (about != "jdk.ExecutionSample" && about != "jdk.ActiveRecording") return;
  const std::string name = chunk.text(chunk.member(event, "name"));
  const auto value = [&] { return chunk.text(chunk.member(event, "value")); };
  if (name == "event") {
    settings.event = value();
    settings.has_event = true;
  }
  if (about != "jdk.ExecutionSample") return;
  if (name == "period" && settings.period == 0) settings.period = parse_period(value());
  if (name == "interval") settings.interval = parse_integer(value());
  if (name == "wall") settings.wall = parse_integer(value());
}

Sampling async_sampling(const Settings& settings) {
  const auto or_default = [](std::optional<int64_t> stated, Nanos usual) { return stated > 0 ? *stated : usual; };
  const std::string& event = settings.event;
  Sampling sampling{.by_async_profiler = true};
  // Any other event, such as cache-misses or the calls of a method, has an interval that is no time.
  if (event == "cpu" || event == "itimer" || event == "ctimer" || event == "cpu-clock") {
    sampling.cpu_period = or_default(settings.interval, kAsyncCpuPeriod);
  }
  if (settings.wall || event == "wall") {
    sampling.wall_period = or_default(settings.wall ? settings.wall : settings.interval, kAsyncWallPeriod);
    sampling.wall_only = event == "wall" || event.empty();
  }
  return sampling;
}

}  // namespace

Result<Sampling> read_sampling(Chunk& chunk, const Sampling& before) {
  const Schema& schema = chunk.schema();
  std::optional<uint64_t> setting_id;
  std::optional<uint64_t> datadog_id;
  for (const auto& [id, position] : schema.positions) {
    if (schema.types[position].name == "jdk.ActiveSetting") setting_id = id;
    if (schema.types[position].name == "datadog.DatadogProfilerConfig") datadog_id = id;
  }

  Settings settings;
  INGLE_TRY(chunk.each_event([&](uint64_t id, Stream& in) -> Status {
    if (id != setting_id && id != datadog_id) return {};
    const Field whole{.type = schema.find(id)};
    const Value event{&whole, in.position()};
    if (id == setting_id) {
      read_setting(chunk, event, settings);
    } else {
      settings.datadog = {.cpu_period = chunk.nanoseconds(chunk.member(event, "cpuInterval")),
                          .wall_period = chunk.nanoseconds(chunk.member(event, "wallInterval"))};
    }
    return {};
  }));

  if (settings.datadog) return *settings.datadog;
  if (settings.has_event) return async_sampling(settings);
  return settings.period > 0 ? Sampling{.cpu_period = settings.period} : before;
}

}  // namespace ingle::jfr
