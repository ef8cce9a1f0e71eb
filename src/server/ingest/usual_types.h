// Agents have many spellings for the same measure. These are brought to Go's, which dashboards know.
#pragma once

#include <string_view>
#include <vector>

#include "store/upload.h"

namespace ingle {

// Whether it is "process_cpu", "wall", "memory" or another kind of profile whose sample types we know.
bool is_usual_profile_name(std::string_view name);

// Gives the sample types their usual names, units and kinds, and returns one upload for each kind of profile among
// them. The name of the series is a hint. One that is not usual is the sender's own choice, and keeps all types
// together.
std::vector<Upload> split_by_usual_types(Upload upload);

// The period type is part of a profile type's id in Grafana, so each usual kind of profile has only one.
void set_usual_period(Upload& upload);

}  // namespace ingle
