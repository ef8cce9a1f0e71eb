// Results for a terminal. Names from a profile never reach it unescaped.
#pragma once

#include <string>
#include <vector>

#include "analysis/top.h"
#include "profile/summary.h"

namespace ingle {

std::string top_text(const Summary& summary, const std::vector<TypeTotal>& types, const Top& top, bool colour);

}  // namespace ingle
