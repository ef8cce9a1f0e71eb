#pragma once

#include "sources/sources.h"

namespace ingle {

// load_sources(), by way of read_with_addresses().
Result<Profile> load_with_addresses(const std::vector<std::string>& sources, const Limits& limits,
                                    const ShowProgress& show_progress, const std::string& server);

}  // namespace ingle
