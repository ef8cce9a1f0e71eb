#include "collect/forward/forwarder.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <random>

#include "base/gzip.h"
#include "base/log.h"
#include "client/server_access.h"
#include "client/server_refusal.h"
#include "formats/pprof_message.h"

namespace ingle {
namespace {

constexpr Metric kForwarded{"ingle_forwarded_profiles_total", Metric::kCounter,
                            "Profiles that the server has accepted, or refused for good."};
constexpr Metric kFailures{"ingle_forward_failures_total", Metric::kCounter, "Deliveries that will be tried again."};
constexpr Metric kServerUp{"ingle_forward_up", Metric::kGauge, "Whether the last delivery worked."};

constexpr uint64_t kBatchBytes = kMiB / 2;  // Under the 1 MiB that proxies commonly allow.
constexpr Nanos kTimeout = kMinute;
constexpr Nanos kTimeToFinish = 3 * kSecond;
constexpr Nanos kFirstPause = 250 * kMillisecond;
constexpr Nanos kLongestPause = 10 * kSecond;

Url without_last_slash(Url url) {
  while (url.path.ends_with('/')) url.path.pop_back();
  return url;
}

HttpRequest batch_request(const Url& server, HttpOptions options) {
  HttpRequest request{without_last_slash(server), std::move(options), kTimeout, kMiB};
  request.url.path += kBatchPath;
  return request;
}

}  // namespace

Forwarder::Forwarder(const Url& server, HttpOptions options, std::unique_ptr<Spool> spool, Metrics& metrics)
    : server_(without_last_slash(server).text()),
      request_(batch_request(server, std::move(options))),
      spool_(std::move(spool)),
      metrics_(metrics),
      thread_([this] { run(); }) {}

Forwarder::~Forwarder() {
  stop_by_ = steady_now() + kTimeToFinish;
  client_.wake();
  thread_.join();
}

Status Forwarder::add(const Scraped& scraped) {
  // Damage is then shown with its target, and not later as a refusal by the server.
  if (!scraped.validated) INGLE_TRY(pprof::parse(scraped.pprof));
  thread_local Gzip gzip;
  INGLE_TRY(spool_->add(encode_batch({scraped.series, scraped.timing, gzip.compress(scraped.pprof)})));
  client_.wake();
  return {};
}

Forwarder::Health Forwarder::health() const {
  const Spool::Contents waiting = spool_->contents();
  const std::lock_guard lock(mutex_);
  return {server_, last_error_, waiting};
}

// The pause doubles with each failure. It is partly random, so that a fleet does not return all at once.
void Forwarder::run() {
  std::minstd_rand random(std::random_device{}());
  Nanos longest_pause = kFirstPause;
  while (!stopping() || steady_now() < stop_by_) {
    const bool last_round = stopping();
    const Spool::Batch batch = spool_->oldest(batch_entries_, kBatchBytes);
    if (batch.count == 0) {
      if (last_round) return;
      client_.run(spool_->contents().profiles == 0 ? kHour : kFirstPause);
      continue;
    }
    const Status status = deliver(batch);
    record(status);
    if (status) {
      longest_pause = kFirstPause;
      continue;
    }
    if (stopping()) return;
    pause(std::uniform_int_distribution<Nanos>(longest_pause / 2, longest_pause)(random));
    longest_pause = std::min(2 * longest_pause, kLongestPause);
  }
}

// Only the server's own account of a batch, or a 413 for a single profile, takes anything out of the spool. Any other
// answer may come from a wrong address or a proxy, and is tried again.
Status Forwarder::deliver(const Spool::Batch& batch) {
  Result<HttpAnswer> answer = post(batch.bytes);
  const std::optional<std::string> denial = answer ? denial_in(*answer) : std::nullopt;
  is_denied_ = denial.has_value();
  if (denial) return fail(Fault::kUnavailable, *denial + ", and start again with the same spool");
  if (answer && answer->status == 413) {
    batch_entries_ = std::max<size_t>(1, batch.count / 2);
    if (batch.count > 1) return {};
    count_refusal(body_from_server(std::move(*answer)).error().message);
    spool_->remove(batch);
    return {};
  }
  if (!answer) return Failure(answer.error());
  INGLE_ASSIGN(const std::string body, body_from_server(std::move(*answer)));
  const Result<BatchAnswer> account = decode_answer(body);
  if (!account || account->accepted + account->refusals.size() != batch.count) {
    return fail(Fault::kUnavailable, "the answer is not that of an Ingle server");
  }
  spool_->remove(batch);
  batch_entries_ = std::min(batch_entries_ + 1, kMaxBatchEntries);
  metrics_.add(kForwarded, {{"result", "accepted"}}, static_cast<double>(account->accepted));
  for (const std::string& reason : account->refusals) count_refusal(reason);
  return {};
}

// A request that is given up on is never run again, since the thread ends.
Result<HttpAnswer> Forwarder::post(std::string_view body) {
  std::optional<Result<HttpAnswer>> answer;
  request_.body = body;
  client_.start(request_, [&](Result<HttpAnswer> got) { answer = std::move(got); });
  while (!answer) {
    if (stopping() && steady_now() >= stop_by_) return fail(Fault::kUnavailable, "no answer before the agent stopped");
    client_.run(stopping() ? stop_by_ - steady_now() : kSecond);
  }
  if (!*answer) return Failure(with_advice_on_trust(answer->error()));
  return std::move(*answer);
}

void Forwarder::count_refusal(const std::string& reason) {
  metrics_.add(kForwarded, {{"result", "refused"}});
  if (steady_now() < next_refusal_warning_) return;
  next_refusal_warning_ = steady_now() + kMinute;
  log_warning("the server refused a profile for good: " + reason);
}

void Forwarder::record(const Status& status) {
  spool_->set_server_keeps_up(status.has_value());
  metrics_.set(kServerUp, {}, status ? 1 : 0);
  metrics_.add(kFailures, {}, status ? 0 : 1);
  const std::lock_guard lock(mutex_);
  // A denial needs a person, so it is logged even in the middle of an outage.
  if (!status && (last_error_.empty() || (is_denied_ && last_error_ != status.error().message))) {
    log_warning(
        fmt::format("cannot deliver to {}, so profiles wait in the spool: {}", server_, status.error().message));
  }
  if (!last_error_.empty() && status) log_info(fmt::format("delivering to {} works again", server_));
  last_error_ = status ? "" : status.error().message;
}

void Forwarder::pause(Nanos length) {
  const Nanos end = steady_now() + length;
  while (!stopping() && steady_now() < end) client_.run(end - steady_now());
}

}  // namespace ingle
