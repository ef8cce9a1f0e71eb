#pragma once

#include <string>

#include "settings/settings.h"

namespace ingle {

// For a terminal, from the JSON that leaks_json() wrote here or on a server.
std::string leaks_text(const Setting& answer, bool colour);

}  // namespace ingle
