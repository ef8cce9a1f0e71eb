// What an uploaded profile is called and what time it covers, where the sender does not say so outright.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/input.h"
#include "profile/profile.h"
#include "profile/series.h"
#include "server/ingest/count_types.h"

namespace ingle {

// Reads a file in any format. Bare counts become `count_type`. An empty `profile_name` is filled in.
Result<Profile> read_upload(Input& input, const Limits& limits, const CountType& count_type, double sample_rate,
                            std::string& profile_name);

// A count of requests, as /ingest and push take it. Empty text is no count.
Result<std::optional<int64_t>> parse_requests(std::string_view text);
Status check_requests(int64_t count);

// Refuses the kind of profile that scrapes of metrics are stored as.
Status check_profile_name(std::string_view name);

// Senders with no clock, or with the wrong unit, land in 1970.
bool is_real_time(Nanos time);

// Whether it has a type that Go counts from the start of the process, and that is therefore sent as a delta.
bool is_delta(const Profile& profile);

// The period that a request names beside the profile.
struct StatedTimes {
  std::optional<Nanos> from;
  std::optional<Nanos> until;
};

// The profile's own stamp and duration win, then what the request states, then the time of arrival and 10 seconds.
// A delta of allocations or contention is stamped with its end, and anything else with its start.
Timing upload_timing(const Profile& profile, const StatedTimes& stated, Nanos now);

}  // namespace ingle
