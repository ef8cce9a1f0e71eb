// What the name of a perf event says, however it was spelt on perf's command line.
#pragma once

#include <string_view>

namespace ingle {

// "cycles" of "cycles:u", "cycles/period=1000/u", "cpu_core/cycles/u" and "cpu_core/cycles,period=1000/".
std::string_view bare_perf_event(std::string_view spelling);

// "nanoseconds" for the two software clocks, and otherwise "count".
std::string_view perf_event_unit(std::string_view spelling);

}  // namespace ingle
