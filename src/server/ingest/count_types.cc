#include "server/ingest/count_types.h"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <cmath>

#include "base/text.h"
#include "profile/sample_builder.h"

namespace ingle {
namespace {

constexpr auto kCountTypes = std::to_array<CountType>({
    {"cpu", "process_cpu", "cpu", "nanoseconds", true},
    {"itimer", "process_cpu", "cpu", "nanoseconds", true},
    {"wall", "wall", "wall", "nanoseconds", true},
    {"samples", "samples", "samples", "count"},
    {"alloc_objects", "memory", "alloc_objects", "count"},
    {"alloc_space", "memory", "alloc_space", "bytes"},
    {"inuse_objects", "memory", "inuse_objects", "count"},
    {"inuse_space", "memory", "inuse_space", "bytes"},
    {"alloc_in_new_tlab_objects", "memory", "alloc_in_new_tlab_objects", "count"},
    {"alloc_in_new_tlab_bytes", "memory", "alloc_in_new_tlab_bytes", "bytes"},
    {"alloc_outside_tlab_objects", "memory", "alloc_outside_tlab_objects", "count"},
    {"alloc_outside_tlab_bytes", "memory", "alloc_outside_tlab_bytes", "bytes"},
    {"goroutines", "goroutine", "goroutine", "count"},
    {"mutex_count", "mutex", "contentions", "count"},
    {"mutex_duration", "mutex", "delay", "nanoseconds"},
    {"block_count", "block", "contentions", "count"},
    {"block_duration", "block", "delay", "nanoseconds"},
    {"lock_count", "mutex", "contentions", "count"},
    {"lock_duration", "mutex", "delay", "nanoseconds"},
    {"exceptions", "exceptions", "exceptions", "count"},
});

// Whole nanoseconds, unless there are too many for that.
void add_time(SampleBuilder& out, size_t row, double nanoseconds) {
  std::abs(nanoseconds) < 0x1p62 ? out.add(row, 0, int64_t{std::llround(nanoseconds)}) : out.add(row, 0, nanoseconds);
}

}  // namespace

Result<const CountType*> count_type_named(std::string_view name) {
  std::vector<std::string> names;
  for (const CountType& type : kCountTypes) {
    if (type.name == name) return &type;
    names.emplace_back(type.name);
  }
  return fail(Fault::kUsage, fmt::format("{} is not one of {}", in_quotes(name), join(names, ", ")));
}

Result<double> parse_sample_rate(std::string_view text) {
  text = trim(text);
  double rate = 0;
  const bool parsed = std::from_chars(text.data(), text.data() + text.size(), rate).ptr == text.data() + text.size();
  if (parsed && rate == 0) return kUsualSampleRate;
  if (parsed && rate >= 1e-3 && rate <= 1e9) return rate;
  return fail(Fault::kUsage, in_quotes(text) + " is not a number of samples a second");
}

Profile with_count_type(Profile profile, const CountType& type, double sample_rate) {
  const SampleType sample_type{std::string(type.type), std::string(type.unit), usual_kind(type.type)};
  profile.metadata.default_type.clear();
  profile.columns[0].type = sample_type;
  if (!type.sampled_time) return profile;

  const double period = kSecond / sample_rate;
  SampleBuilder out;
  out.add_column(sample_type);
  for (size_t row = 0; row < profile.samples.size(); ++row) {
    out.row(profile.samples[row]);
    std::visit([&](const auto& counts) { add_time(out, row, static_cast<double>(counts[row]) * period); },
               profile.columns[0].values);
  }
  profile.columns = std::move(out).finish(profile.tree).columns;
  profile.metadata.period = {sample_type.name, sample_type.unit, std::llround(period)};
  return profile;
}

}  // namespace ingle
