#pragma once

#include <vector>

#include "settings/settings.h"
#include "symbols/source_settings.h"

namespace ingle {

// The list `source_code`. The folders need not exist, since agents and commands may read the same file.
std::vector<SourceFolder> read_source_code(const Setting& list);

}  // namespace ingle
