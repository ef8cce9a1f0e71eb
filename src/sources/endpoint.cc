#include "sources/endpoint.h"

#include <algorithm>
#include <optional>

#include "base/text.h"
#include "client/http_client.h"

namespace ingle {
namespace {

constexpr Nanos kDefaultRecording = 30 * kSecond;  // Of Go's CPU profile.
constexpr Nanos kTimeToAnswer = 30 * kSecond;
constexpr Nanos kTick = 100 * kMillisecond;

// What ?seconds= asks for.
std::optional<Nanos> recording_time(const Url& url) {
  std::optional<Nanos> time;
  for (const std::string_view parameter : split(url.query, '&')) {
    const auto seconds = parameter.starts_with("seconds=") ? parse_integer(parameter.substr(8)) : std::nullopt;
    if (seconds) time = std::clamp<int64_t>(*seconds, 0, kDay / kSecond) * kSecond;
  }
  return time;
}

}  // namespace

Result<std::string> fetch_endpoint(const std::string& address, const Limits& limits,
                                   const std::function<bool(const Progress&)>& keep_waiting) {
  INGLE_ASSIGN(const Url url, Url::parse(address));
  const std::optional<Nanos> recording = recording_time(url);
  const uint64_t expected = recording.value_or(url.path.ends_with("/profile") ? kDefaultRecording : 0);

  std::optional<Result<std::string>> answer;
  HttpClient client;
  client.start({url, {}, recording.value_or(kDefaultRecording) + kTimeToAnswer, limits.max_body_bytes},
               [&](Result<HttpAnswer> got) { answer = body_of_success(std::move(got)); });
  for (const Nanos start = steady_now(); !answer; client.run(kTick)) {
    if (!keep_waiting({Progress::kWaiting, static_cast<uint64_t>(steady_now() - start), expected})) {
      return fail(Fault::kUnavailable, url.text() + ": the request was given up");
    }
  }
  const bool is_only_a_host = url.path.empty() || url.path == "/";
  if (!*answer && is_only_a_host && answer->error().message.starts_with("HTTP status 404")) {
    return fail(
        answer->error().fault,
        url.text() + ": HTTP status 404; give a profile's path, as Go's /debug/pprof/heap or /debug/pprof/profile");
  }
  return in_context(url.text(), std::move(*answer));
}

}  // namespace ingle
