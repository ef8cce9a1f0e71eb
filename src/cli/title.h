#pragma once

#include "cli/reading.h"
#include "report/export_options.h"

namespace ingle {

// With a title that is made from the names of the sources.
ExportOptions export_options_of(const ViewOptions& options, const View& view);

}  // namespace ingle
