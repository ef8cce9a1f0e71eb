#pragma once

#include <string>

#include "profile/profile.h"
#include "report/export_options.h"

namespace ingle {

// A flame graph of one column that stands alone. Its script (web/src/svg/) adds zoom, search and tooltips.
std::string export_svg(const Profile& profile, const Column& column, const ExportOptions& options);

}  // namespace ingle
