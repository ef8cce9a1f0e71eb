// What the name of a perf event says, however it was spelt on perf's command line.
#pragma once

#include <string_view>

namespace ingle {

// "cycles" of "cycles:u", "cycles/period=1000/u", "cpu_core/cycles/u" and "cpu_core/cycles,period=1000/".
std::string_view bare_perf_event(std::string_view spelling);

// Whether two spellings measure one thing, as "cycles:ppp" and "cycles:u" do, or a clock and "cpu". The kernel's part
// of an event is not that of the user, and two tracepoints of one group differ.
bool is_same_perf_event(std::string_view a, std::string_view b);

// "nanoseconds" for the two software clocks, and otherwise "count".
std::string_view perf_event_unit(std::string_view spelling);

}  // namespace ingle
