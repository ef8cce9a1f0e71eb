// Looks at a profile's sample types by name.
#pragma once

#include <stdexcept>
#include <string>

#include "profile/testing/stacks.h"

namespace ingle::testing {

inline size_t column_named(const Profile& profile, const std::string& name) {
  for (size_t i = 0; i < profile.columns.size(); ++i) {
    if (profile.columns[i].type.name == name) return i;
  }
  throw std::runtime_error("there is no sample type " + name);
}

inline Stacks stacks_named(const Profile& profile, const std::string& name) {
  return stacks_of(profile, column_named(profile, name));
}

// Of each sample type. One with fractions ends the test.
inline std::map<std::string, int64_t> whole_totals(const Profile& profile) {
  std::map<std::string, int64_t> totals;
  for (const Column& column : profile.columns) totals[column.type.name] = std::get<int64_t>(column.total());
  return totals;
}

// The first frame of a function, which must be there.
inline Frame frame_named(const Profile& profile, const std::string& name) {
  for (uint32_t id = 0; id < profile.tree.size().frames; ++id) {
    if (profile.tree.function_name(FrameId{id}) == name) return profile.tree.frame(FrameId{id});
  }
  throw std::runtime_error("there is no function " + name);
}

}  // namespace ingle::testing
