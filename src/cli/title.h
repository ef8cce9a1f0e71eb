#pragma once

#include "cli/reading.h"
#include "report/export_options.h"

namespace ingle {

// The last part of the first source's name. Its folders, and an address's host and query, are not for sharing.
std::string title_of(const std::vector<std::string>& sources);

// With a title that is made from the names of the sources.
ExportOptions export_options_of(const ViewOptions& options, const View& view);

}  // namespace ingle
