#include "grafana/type_id.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/percent.h"
#include "base/text.h"
#include "query/in_matches.h"
#include "store/usual_types.h"

namespace ingle::grafana {
namespace {

// Without perf's modifiers, as in "cpu-clock:pppH".
std::string_view event_of(std::string_view name) { return name.substr(0, name.find_first_of(":/")); }

bool is_perf_clock(std::string_view name) { return event_of(name) == "cpu-clock" || event_of(name) == "task-clock"; }

std::string escaped(std::string_view part) {
  std::string out;
  while (!part.empty()) {
    const size_t length = utf8_length(part);
    const bool is_plain = length > 0 && std::string_view(":%{}\"\\").find(part[0]) == std::string_view::npos;
    out += is_plain ? std::string(part.substr(0, length)) : fmt::format("%{:02X}", static_cast<uint8_t>(part[0]));
    part.remove_prefix(is_plain ? length : 1);
  }
  return out;
}

// Two clocks in one profile measure the same time, which must not count twice.
bool repeats(const ProfileType& type, const Source& other, const Matches& matches) {
  return event_of(type.sample_type.name) != event_of(other.type.sample_type.name) &&
         std::any_of(matches.shapes.begin(), matches.shapes.end(),
                     [&](const Shape* shape) { return type.column_in(*shape) && other.type.column_in(*shape); });
}

}  // namespace

TypeId TypeId::of(const ProfileType& stored) {
  constexpr std::string_view kSamples = "_samples";
  const auto [name, type] = usual_names(stored.profile_name, stored.sample_type);
  TypeId id{name, type.name, nanoseconds_in(type.unit) != 0 ? "nanoseconds" : type.unit};
  if (id.name != "process_cpu" && !is_perf_clock(id.name)) return id;
  if (id.type.ends_with(kSamples) && is_perf_clock(id.type.substr(0, id.type.size() - kSamples.size())))
    return {"process_cpu", "samples", id.unit};
  return is_perf_clock(id.type) ? TypeId{"process_cpu", "cpu", id.unit} : id;
}

Result<TypeId> TypeId::parse(std::string_view text) {
  const std::vector<std::string_view> parts = split(trim(text), ':');
  if (parts.size() != 5 && (parts.size() != 6 || parts[5] != "delta")) {
    return fail(
        Fault::kUsage,
        in_quotes(text) + " is not the id of a profile type, such as process_cpu:cpu:nanoseconds:cpu:nanoseconds");
  }
  return of({percent_decode(parts[0]), {percent_decode(parts[1]), percent_decode(parts[2])}});
}

Period TypeId::period() const {
  const Period usual = usual_period(name);
  return usual.type.empty() ? Period{type, unit} : usual;
}

std::string TypeId::text() const {
  const Period every = period();
  return join({escaped(name), escaped(type), escaped(unit), escaped(every.type), escaped(every.unit)}, ":");
}

Labels TypeId::labels() const {
  const Period every = period();
  return {{"__profile_type__", text()},
          {"__name__", name},
          {"__type__", type},
          {"__unit__", unit},
          {"__period_type__", every.type},
          {"__period_unit__", every.unit}};
}

bool is_type_label(std::string_view name) { return TypeId().labels().contains(name); }

std::vector<Source> sources_of(const TypeId& id, const Matches& matches) {
  std::set<ProfileType> types;
  for (const Shape* shape : shapes_in_use(matches)) {
    for (const SampleType& type : shape->types) types.insert({shape->name, type});
  }
  std::vector<Source> sources;
  for (const ProfileType& type : types) {
    const auto is_repeat = [&](const Source& other) { return repeats(type, other, matches); };
    if (TypeId::of(type) != id || std::any_of(sources.begin(), sources.end(), is_repeat)) continue;
    sources.push_back({type, std::max<Nanos>(nanoseconds_in(to_lower(type.sample_type.unit)), 1)});
  }
  return sources;
}

}  // namespace ingle::grafana
