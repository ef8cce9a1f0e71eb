// What stands behind stored profiles, for people. Times are local, and name their zone.
#pragma once

#include <string>

#include "profile/summary.h"

namespace ingle {

// "2026-12-25 14:05", with the seconds if they are wanted.
std::string local_time(Nanos time, bool seconds = false);
std::string local_zone(Nanos time);

// "2026-12-18 14:05 to 2026-12-25 14:05 CET"
std::string local_range(TimeRange range);

// A counter's units a second, or a gauge's height: "1.25 cores", "3.10 MiB/s", "2.00 GiB".
std::string format_level(double level, const SampleType& type);

// ", or 1.25 cores", " on average" or nothing: what follows the total in a heading.
std::string level_phrase(const Summary& summary);

// " from 50 processes", and a second line with the range and the time without data.
std::string coverage_phrase(const Coverage& coverage);

}  // namespace ingle
