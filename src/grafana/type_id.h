// What Grafana calls a type of profile, such as process_cpu:cpu:nanoseconds:cpu:nanoseconds.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "query/matches.h"
#include "query/profile_type.h"

namespace ingle::grafana {

// Grafana knows how to draw the usual ids only, so what is stored under other names, such as perf's cpu-clock, gets the
// usual one. The period follows from the rest: profiles that differ only in it are of one type.
struct TypeId {
  std::string name;
  std::string type;
  std::string unit;

  auto operator<=>(const TypeId&) const = default;

  static TypeId of(const ProfileType& stored);
  // Takes what text() gives, and the other spellings of it that of() knows.
  static Result<TypeId> parse(std::string_view text);

  Period period() const;
  // In each part, a colon and what else would confuse a client is written as %3A is.
  std::string text() const;
  // __profile_type__, __name__ and the other labels that say the same.
  Labels labels() const;
};

bool is_type_label(std::string_view name);

// A stored type that an id stands for.
struct Source {
  ProfileType type;
  int64_t scale = 1;  // From its unit to that of the id.
};

// Those that the selected profiles have.
std::vector<Source> sources_of(const TypeId& id, const Matches& matches);

}  // namespace ingle::grafana
