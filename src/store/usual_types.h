// Agents have many spellings for the same measure. These are brought to Go's, which dashboards know.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "store/upload.h"

namespace ingle {

// "process_cpu", "memory", "mutex"... from the names of the sample types, or the names that an agent shows them by.
std::string profile_name_for(const std::vector<std::string>& type_names);

// Whether it is "process_cpu", "wall", "memory" or another kind of profile whose sample types we know.
bool is_usual_profile_name(std::string_view name);

// The name of the profile and the type that `type` would be stored under, if an agent sent it by itself.
std::pair<std::string, SampleType> usual_names(const std::string& profile_name, const SampleType& type);

// With no length. Empty for a kind of profile that is not usual.
Period usual_period(std::string_view profile_name);

// Gives the sample types their usual names, units and kinds, and returns one upload for each kind of profile among
// them. The name of the series is a hint. One that is not usual is the sender's own choice, and keeps all types
// together.
std::vector<Upload> split_by_usual_types(Upload upload);

// The period type is part of a profile type's id in Grafana, so each usual kind of profile has only one.
void set_usual_period(Upload& upload);

}  // namespace ingle
