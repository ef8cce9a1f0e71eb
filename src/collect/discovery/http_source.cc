// http_sd_configs.
#include <fmt/core.h>

#include <algorithm>

#include "base/out_of_memory.h"
#include "collect/discovery/sources.h"

namespace ingle {
namespace {

// An answer may take the refresh interval, and at least this.
constexpr Nanos kShortestTimeout = 10 * kSecond;
// A failure is tried again this soon at the latest, so that a start before the source's does not cost an interval.
constexpr Nanos kRetryInterval = 5 * kSecond;

Status refresh(const HttpSourceConfig& config, Findings& findings, Waiter& waiter) {
  const std::string url = config.url.text();
  const HttpRequest request{
      .url = config.url,
      .options = config.http,
      .timeout = std::max(config.refresh_interval, kShortestTimeout),
      .max_body_bytes = findings.limits().max_body_bytes,
      .headers = {"Accept: application/json",
                  fmt::format("X-Prometheus-Refresh-Interval-Seconds: {}", to_seconds(config.refresh_interval))}};
  INGLE_ASSIGN(const std::string body, in_context(url, body_of_success(waiter.request(request))));
  INGLE_ASSIGN(TargetList list, parse_target_list(body, ListFormat::kJson, url, "__meta_url"));
  findings.put(url, std::move(list));
  return {};
}

}  // namespace

void follow(const HttpSourceConfig& config, Findings& findings, Waiter& waiter) {
  while (true) {
    const Status status = catching_out_of_memory([&] { return refresh(config, findings, waiter); });
    if (waiter.stopped()) return;
    findings.report(status);
    if (!waiter.sleep(status ? config.refresh_interval : std::min(config.refresh_interval, kRetryInterval))) return;
  }
}

bool covers(const HttpSourceConfig& config, const std::string& key) { return key == config.url.text(); }

}  // namespace ingle
