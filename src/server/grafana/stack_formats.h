// The other forms that merged stacks can be asked for in.
#pragma once

#include "profile/profile.h"
#include "server/grafana/message_writer.h"

namespace ingle::grafana {

// Writes the fields of a pprof message.
Status write_pprof_fields(MessageWriter& out, const Profile& profile);

// The call graph of the first column for Graphviz, or nothing if it has no samples. A `max_nodes` of 0 is 100.
std::string dot_graph(const Profile& profile, int64_t max_nodes);

}  // namespace ingle::grafana
