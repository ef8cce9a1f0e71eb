// pprof holds whole numbers only. These see to it that fractions are kept where they can be, and never lost unsaid.
#pragma once

#include <string>

#include "profile/profile.h"
#include "report/export_options.h"

namespace ingle {

// Times that have fractions are written in nanoseconds.
std::string export_pprof(const Profile& profile, const ExportOptions& options);

// What rounding does to the column, or nothing if that is too little to matter.
std::string pprof_caveat(const Column& column);

}  // namespace ingle
