#include "formats/otlp/types.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace ingle::otlp {
namespace {

constexpr size_t kLongestName = 1024;

// UCUM's codes.
std::string_view usual_unit(std::string_view unit) {
  if (unit == "ns") return "nanoseconds";
  if (unit == "us") return "microseconds";
  if (unit == "ms") return "milliseconds";
  if (unit == "s") return "seconds";
  if (unit == "By") return "bytes";
  return unit == "1" || (unit.starts_with('{') && unit.ends_with('}')) ? "count" : unit;
}

struct Spelling {
  std::string_view sent;
  std::string_view unit;
  std::string_view usual;
};

constexpr auto kSpellings = std::to_array<Spelling>({
    // The schema's own examples.
    {"allocated_objects", "count", "alloc_objects"},
    {"allocated_space", "bytes", "alloc_space"},
    // async-profiler names the engine that took the samples.
    {"itimer", "nanoseconds", "cpu"},
    {"ctimer", "nanoseconds", "cpu"},
    {"perf_events", "nanoseconds", "cpu"},
    {"j9_wall", "nanoseconds", "wall"},
    {"alloc_tracer", "bytes", "alloc_space"},
    {"object_sampler", "bytes", "alloc_space"},
    {"j9_object_sampler", "bytes", "alloc_space"},
    {"lock_tracer", "nanoseconds", "delay"},
    {"lock_tracer", "count", "contentions"},
});

Result<SampleType> usual_type(const pprof::ValueType& sent, const Dictionary& dictionary) {
  INGLE_ASSIGN(std::string_view name, dictionary.string(sent.type));
  INGLE_ASSIGN(std::string_view unit, dictionary.string(sent.unit));
  if (name.size() + unit.size() > kLongestName)
    return fail(Fault::kBadInput, fmt::format("its name and unit have more than {} bytes", kLongestName));
  unit = usual_unit(unit);
  for (const Spelling& spelling : kSpellings) {
    if (spelling.sent == name && spelling.unit == unit) name = spelling.usual;
  }
  return SampleType{std::string(name), std::string(unit), usual_kind(name)};
}

bool is_clock(const Period& period) {
  return (period.type == "cpu" || period.type == "wall") && nanoseconds_in(period.unit) != 0;
}

// The usual profile that has this type, if there is one.
std::string_view family_of(std::string_view type) {
  if (type.starts_with("alloc_") || type.starts_with("inuse_")) return "memory";
  if (type == "contentions" || type == "delay") return "contention";
  return type == "samples" || type == "cpu" ? "cpu" : "";
}

void add_time_column(Profile& profile) {
  const Period& period = profile.metadata.period;
  const auto named = [&](std::string_view name) {
    return std::find_if(profile.columns.begin(), profile.columns.end(),
                        [&](const Column& c) { return c.type.name == name; });
  };
  const auto counts = named("samples");
  Nanos length = 0;
  if (!is_clock(period) || counts == profile.columns.end() || named(period.type) != profile.columns.end()) return;
  if (period.length <= 0 || __builtin_mul_overflow(period.length, nanoseconds_in(period.unit), &length)) return;
  std::vector<int64_t> times = std::get<std::vector<int64_t>>(counts->values);
  for (int64_t& time : times) {
    if (!__builtin_mul_overflow(time, length, &time)) continue;
    profile.warnings.emplace_back(
        "the samples times the period are more than 64 bits hold, so only their count is kept");
    return;
  }
  profile.columns.push_back({{period.type, "nanoseconds"}, std::move(times)});
}

}  // namespace

Result<Measure> measure_of(const Record& record, const Dictionary& dictionary) {
  INGLE_ASSIGN(SampleType type, in_context("the sample type", usual_type(record.type, dictionary)));
  INGLE_ASSIGN(SampleType period_type, in_context("the period type", usual_type(record.period_type, dictionary)));
  const Period period{std::move(period_type.name), std::move(period_type.unit), record.period};
  if (type.unit.empty()) type.unit = "count";
  const bool counts_periods = is_clock(period) && type.unit == "count" && record.type.type == record.period_type.type;
  if (type.name.empty() || counts_periods) type.name = "samples";
  return Measure{std::move(type), period};
}

bool belong_together(const Measure& a, const Measure& b) {
  if (a.period != b.period || a.type.name == b.type.name) return false;
  return !a.period.type.empty() ||
         (!family_of(a.type.name).empty() && family_of(a.type.name) == family_of(b.type.name));
}

void complete_columns(Profile& profile, bool is_timed_elsewhere) {
  if (!is_timed_elsewhere) add_time_column(profile);
  // OTLP puts the default first, where pprof has it last.
  const bool starts_with_count = profile.columns.size() > 1 && profile.columns[0].type.name == "samples";
  profile.metadata.default_type = profile.columns[starts_with_count ? 1 : 0].type.name;
}

}  // namespace ingle::otlp
