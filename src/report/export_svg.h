#pragma once

#include <string>

#include "analysis/flame_graph.h"
#include "report/export_options.h"

namespace ingle {

// A flame graph of one column that stands alone. Its script (web/src/svg/) adds zoom, search and tooltips.
std::string export_svg(const Profile& profile, const Column& column, const ExportOptions& options);

// The same for a whole difference_graph().
std::string export_difference_svg(const FlameGraph& graph, const SampleType& type, const std::string& title);

}  // namespace ingle
