#include "server/ingest/upload_rules.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "base/text.h"
#include "delta/delta.h"
#include "formats/formats.h"
#include "store/metric_columns.h"
#include "store/upload.h"
#include "store/usual_types.h"

namespace ingle {
namespace {

constexpr Nanos kUsualLength = 10 * kSecond;

Failure bad_requests(std::string_view text) {
  return fail(Fault::kUsage, fmt::format("{} is not a whole number of requests from 0 to 10^15", in_quotes(text)));
}

}  // namespace

Result<std::optional<int64_t>> parse_requests(std::string_view text) {
  if (trim(text).empty()) return std::nullopt;
  const std::optional<int64_t> count = parse_integer(trim(text));
  if (!count || !check_requests(*count)) return bad_requests(text);
  return count;
}

Status check_requests(int64_t count) {
  return count >= 0 && count <= kMostRequests ? Status() : bad_requests(std::to_string(count));
}

Status check_profile_name(std::string_view name) {
  if (name != kMetricsKind) return {};
  return fail(Fault::kUsage, fmt::format("no profile can be named {}, which is kept for scraped metrics", name));
}

bool is_real_time(Nanos time) { return time >= 365 * kDay && time <= kMaxTime; }

bool is_delta(const Profile& profile) {
  static const delta::Options kGo;
  return std::any_of(profile.columns.begin(), profile.columns.end(), [](const Column& column) {
    return std::any_of(kGo.cumulative.begin(), kGo.cumulative.end(),
                       [&](const delta::SampleType& type) { return type.type == column.type.name; });
  });
}

Result<Profile> read_upload(Input& input, const Limits& limits, const CountType& count_type, double sample_rate,
                            std::string& profile_name) {
  INGLE_ASSIGN(const Format* format, detect_format(input));
  INGLE_ASSIGN(Profile profile, read_profile(input, limits));
  if (format->bare_counts && profile.columns.size() == 1) {
    if (profile_name.empty()) profile_name = count_type.profile_name;
    return with_count_type(std::move(profile), count_type, sample_rate);
  }
  std::vector<std::string> type_names;
  for (const Column& column : profile.columns) type_names.push_back(column.type.name);
  if (profile_name.empty()) profile_name = profile_name_for(type_names);
  return profile;
}

Timing upload_timing(const Profile& profile, const StatedTimes& stated, Nanos now) {
  const Nanos stamp = profile.metadata.time;
  const Nanos own_length = std::clamp<Nanos>(profile.metadata.duration, 0, kMaxTime);
  const bool has_from = stated.from && is_real_time(*stated.from);
  const bool has_until = stated.until && is_real_time(*stated.until);
  const Nanos stated_length = has_from && has_until ? *stated.until - *stated.from : 0;
  const Nanos length = own_length > 0 ? own_length : stated_length > 0 ? stated_length : kUsualLength;

  Nanos start = 0;
  if (!is_real_time(stamp)) {
    start = has_from ? *stated.from : (has_until ? *stated.until : now) - length;
  } else if (own_length > 0) {
    // Node's agent stamps the end too, which shows beside the period that it states.
    const auto is_near = [&](Nanos time) { return std::abs(stamp - time) < std::min(stated_length, length) / 2; };
    const bool stamped_at_end = is_delta(profile) || (stated_length > 0 && is_near(*stated.until));
    start = stamped_at_end ? stamp - length : stamp;
  } else {
    // Agents take a snapshot at the end of the period that they send it for.
    const bool stamped_at_end = stated_length > 0 && std::abs(stamp - *stated.until) < stated_length / 2;
    start = stamped_at_end ? *stated.from : stamp;
  }
  return {start, length, length};
}

}  // namespace ingle
