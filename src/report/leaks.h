// Leaks as JSON.
#pragma once

#include <string>

#include "base/json_writer.h"
#include "compare/leaks/leak.h"

namespace ingle {

// With the first `limit` leaks, or all if it is 0.
std::string leaks_json(const LeakReport& report, size_t limit);

// The fields of one leak.
void write_leak(JsonWriter& json, const Leak& leak);

}  // namespace ingle
