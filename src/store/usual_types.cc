#include "store/usual_types.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace ingle {
namespace {

struct UsualProfile {
  std::string_view name;
  std::string_view period_type;
  std::string_view period_unit;
  std::string_view other_names;  // With spaces between.
};

constexpr auto kProfiles = std::to_array<UsualProfile>({
    {"process_cpu", "cpu", "nanoseconds", "cpu"},
    {"wall", "wall", "nanoseconds", ""},
    {"memory", "space", "bytes", "heap alloc allocs godeltaprof_memory"},
    {"mutex", "contentions", "count", "lock godeltaprof_mutex"},
    {"block", "contentions", "count", "godeltaprof_block"},
    {"goroutine", "goroutine", "count", "goroutines"},
    {"exceptions", "exceptions", "count", "exception"},
});

struct UsualType {
  std::string_view profile;  // Empty if the type alone does not tell.
  std::string_view name;
  std::string_view unit;
  std::string_view spellings;  // With spaces between, and _ where some agents write -.
};

constexpr auto kTypes = std::to_array<UsualType>({
    {"", "samples", "count", "samples sample"},
    {"", "contentions", "count", "contentions"},
    {"", "delay", "nanoseconds", "delay"},
    {"process_cpu", "cpu", "nanoseconds", "cpu cpu_time"},
    {"process_cpu", "samples", "count", "cpu_samples"},
    {"wall", "wall", "nanoseconds", "wall wall_time"},
    {"wall", "samples", "count", "wall_samples"},
    {"memory", "alloc_space", "bytes", "alloc_space alloc_size allocated_space"},
    {"memory", "alloc_objects", "count", "alloc_objects alloc_samples allocated_objects"},
    {"memory", "inuse_space", "bytes", "inuse_space space heap_space heap_live_size"},
    {"memory", "inuse_objects", "count", "inuse_objects objects heap_samples heap_live_samples"},
    {"memory", "alloc_in_new_tlab_bytes", "bytes", "alloc_in_new_tlab_bytes"},
    {"memory", "alloc_in_new_tlab_objects", "count", "alloc_in_new_tlab_objects"},
    {"memory", "alloc_outside_tlab_bytes", "bytes", "alloc_outside_tlab_bytes"},
    {"memory", "alloc_outside_tlab_objects", "count", "alloc_outside_tlab_objects"},
    {"mutex", "contentions", "count", "mutex_count lock_count lock_acquire"},
    {"mutex", "delay", "nanoseconds", "mutex_duration lock_duration lock_time lock_acquire_wait"},
    {"mutex", "releases", "count", "lock_release"},
    {"mutex", "held", "nanoseconds", "lock_release_hold"},
    {"block", "contentions", "count", "block_count"},
    {"block", "delay", "nanoseconds", "block_duration"},
    {"goroutine", "goroutine", "count", "goroutine goroutines"},
    {"exceptions", "exceptions", "count", "exceptions exception exception_samples"},
    {"gpu", "gpu_time", "nanoseconds", "gpu_time"},
    {"gpu", "gpu_samples", "count", "gpu_samples"},
    {"gpu", "gpu_space", "bytes", "gpu_space"},
    {"gpu", "gpu_alloc_samples", "count", "gpu_alloc_samples"},
    {"gpu", "gpu_flops", "count", "gpu_flops"},
    {"gpu", "gpu_flops_samples", "count", "gpu_flops_samples"},
});

bool has_word(std::string_view words, std::string_view word) {
  while (!words.empty()) {
    const size_t end = std::min(words.find(' '), words.size());
    if (words.substr(0, end) == word) return true;
    words.remove_prefix(std::min(end + 1, words.size()));
  }
  return false;
}

const UsualProfile* usual_profile(std::string_view name) {
  for (const UsualProfile& profile : kProfiles) {
    if (profile.name == name || has_word(profile.other_names, name)) return &profile;
  }
  return nullptr;
}

const UsualType* usual_type(std::string spelling) {
  std::replace(spelling.begin(), spelling.end(), '-', '_');
  for (const UsualType& type : kTypes) {
    if (has_word(type.spellings, spelling)) return &type;
  }
  return nullptr;
}

// Integers stay exact for as long as they fit.
Values multiplied(const Values& values, int64_t factor) {
  if (const auto* integers = std::get_if<std::vector<int64_t>>(&values)) {
    std::vector<int64_t> exact = *integers;
    const auto overflows = [factor](int64_t& value) { return __builtin_mul_overflow(value, factor, &value); };
    if (std::none_of(exact.begin(), exact.end(), overflows)) return exact;
  }
  auto rounded = std::visit([](const auto& list) { return std::vector<double>(list.begin(), list.end()); }, values);
  for (double& value : rounded) value *= static_cast<double>(factor);
  return rounded;
}

// Returns the kind of profile that the column belongs to, if its type tells.
std::string_view make_usual(Column& column) {
  SampleType& type = column.type;
  const UsualType* usual = usual_type(type.name);
  if (usual == nullptr) return {};
  type.name = usual->name;
  if (usual_kind(type.name) == Kind::kGauge) type.kind = Kind::kGauge;
  const std::string unit = to_lower(type.unit);
  const Nanos scale = nanoseconds_in(unit);
  if (scale > 1) column.values = multiplied(column.values, scale);
  if (scale > 0) {
    type.unit = "nanoseconds";
  } else if (unit.empty() || unit == "byte" || unit == "bytes") {
    type.unit = unit.empty() ? usual->unit : "bytes";
  } else if (usual->unit == "count") {
    type.unit = "count";
  }
  return usual->profile;
}

// In nanoseconds, or 0. .NET writes a period of 1 for want of a real one.
Nanos period_time(const Period& period) {
  Nanos time = 0;
  const bool overflows = __builtin_mul_overflow(period.length, nanoseconds_in(to_lower(period.unit)), &time);
  return overflows || time <= 1 ? 0 : time;
}

// Some samplers only count, and leave it to the period to say what one sample is worth.
void add_sampled_time(Upload& upload) {
  std::vector<Column>& columns = upload.profile.columns;
  const Period& period = upload.profile.metadata.period;
  if (columns.size() != 1 || period_time(period) == 0) return;
  const UsualType* counted = usual_type(columns[0].type.name);
  if (counted == nullptr || counted->name != "samples" || nanoseconds_in(columns[0].type.unit) != 0) return;
  const UsualProfile* named = usual_profile(upload.series.name);
  const UsualType* sampled =
      usual_type(period.type.empty() && named != nullptr ? std::string(named->period_type) : period.type);
  if (sampled == nullptr || (sampled->name != "cpu" && sampled->name != "wall")) return;
  columns.push_back({{std::string(sampled->name), "nanoseconds"}, multiplied(columns[0].values, period_time(period))});
}

void add_column(Profile& profile, Column column) {
  const auto is_taken = [&](const Column& other) { return other.type.name == column.type.name; };
  const std::string wanted = column.type.name;
  for (int suffix = 2; std::any_of(profile.columns.begin(), profile.columns.end(), is_taken); ++suffix) {
    column.type.name = wanted + "_" + std::to_string(suffix);
  }
  profile.columns.push_back(std::move(column));
}

// The store lists the labels of a series by its label sets, and a part has only some of the whole's.
void clear_unused_labels(Profile& profile) {
  std::vector<bool> used(profile.label_sets.size());
  for (const Column& column : profile.columns) {
    for (size_t row = 0; row < profile.samples.size(); ++row) {
      if (!column.is_zero(row)) used[at(profile.samples[row].labels)] = true;
    }
  }
  for (size_t set = 0; set < used.size(); ++set) {
    if (!used[set]) profile.label_sets[set].clear();
  }
}

// The kind of profile of each column, which gets its usual type on the way.
std::vector<std::string> sort_columns(std::vector<Column>& columns, const std::string& hint) {
  std::vector<std::string> homes;
  std::vector<std::string> names;
  for (Column& column : columns) {
    homes.emplace_back(make_usual(column));
    names.push_back(column.type.name);
  }
  const UsualProfile* named = usual_profile(hint);
  const bool is_senders_own = named == nullptr && !hint.empty();
  const std::string main = is_senders_own     ? hint
                           : named != nullptr ? std::string(named->name)
                                              : profile_name_for(names);
  for (std::string& home : homes) {
    if (home.empty() || is_senders_own) home = main;
  }
  return homes;
}

}  // namespace

std::string profile_name_for(const std::vector<std::string>& type_names) {
  const auto any = [&](auto test) { return std::any_of(type_names.begin(), type_names.end(), test); };
  const auto any_has = [&](std::string_view part) {
    return any([&](const std::string& name) { return name.find(part) != std::string::npos; });
  };
  const auto any_is = [&](std::string_view whole) {
    return any([&](const std::string& name) { return name == whole; });
  };
  if (any_is("wall")) return "wall";
  if (any_has("cpu")) return "process_cpu";
  if (any_has("alloc_") || any_has("inuse_") || any_is("space") || any_is("objects")) return "memory";
  if (any_has("mutex")) return "mutex";
  if (any_has("block")) return "block";
  if (any_is("goroutine") || any_is("goroutines")) return "goroutine";
  return type_names.empty() || type_names.back().empty() ? "profile" : type_names.back();
}

bool is_usual_profile_name(std::string_view name) { return usual_profile(name) != nullptr; }

std::pair<std::string, SampleType> usual_names(const std::string& profile_name, const SampleType& type) {
  std::vector<Column> columns = {{type}};
  std::string home = sort_columns(columns, profile_name)[0];
  return {std::move(home), std::move(columns[0].type)};
}

Period usual_period(std::string_view profile_name) {
  const UsualProfile* usual = usual_profile(profile_name);
  return usual == nullptr ? Period() : Period{std::string(usual->period_type), std::string(usual->period_unit)};
}

std::vector<Upload> split_by_usual_types(Upload upload) {
  add_sampled_time(upload);
  std::vector<Column> columns = std::exchange(upload.profile.columns, {});
  const std::vector<std::string> homes = sort_columns(columns, upload.series.name);
  std::vector<std::string> names;
  for (const std::string& home : homes) {
    if (std::find(names.begin(), names.end(), home) == names.end()) names.push_back(home);
  }
  if (names.empty()) return {};

  std::vector<Upload> parts(names.size() - 1, upload);
  parts.push_back(std::move(upload));
  for (size_t part = 0; part < parts.size(); ++part) {
    parts[part].series.name = names[part];
    for (size_t column = 0; column < columns.size(); ++column) {
      if (homes[column] == names[part]) add_column(parts[part].profile, std::move(columns[column]));
    }
    if (parts.size() > 1) clear_unused_labels(parts[part].profile);
    // Wall time beside a period of CPU time comes from another sampler.
    Period& period = parts[part].profile.metadata.period;
    if (parts.size() > 1 && names[part] == "wall" && period.type == "cpu") period.length = 0;
    set_usual_period(parts[part]);
  }
  return parts;
}

void set_usual_period(Upload& upload) {
  const UsualProfile* usual = usual_profile(upload.series.name);
  if (usual == nullptr) return;
  Period& period = upload.profile.metadata.period;
  const int64_t own_length = period.unit == usual->period_unit ? period.length : 0;
  period = {std::string(usual->period_type), std::string(usual->period_unit),
            usual->period_unit == "nanoseconds" ? period_time(period) : own_length};
}

}  // namespace ingle
