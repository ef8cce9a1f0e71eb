// One line on standard error for each event that an operator should know of.
#pragma once

#include <string_view>

namespace ingle {

void log_info(std::string_view message);
void log_warning(std::string_view message);

}  // namespace ingle
