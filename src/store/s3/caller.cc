#include "store/s3/caller.h"

#include <curl/curl.h>
#include <fmt/core.h>

#include <chrono>
#include <random>

#include "base/log.h"
#include "store/s3/refusals.h"
#include "store/s3/xml.h"

namespace ingle::s3 {
namespace {

constexpr Metric kRequests{"ingle_s3_requests_total", Metric::kCounter, "Requests to S3, with each try counted."};
constexpr Metric kFailures{"ingle_s3_failures_total", Metric::kCounter, "Calls to S3 that were given up."};
constexpr Metric kBytes{"ingle_s3_bytes_total", Metric::kCounter, "The bodies of requests to S3 and of its answers."};

constexpr Nanos kFirstPause = 50 * kMillisecond;
constexpr Nanos kNoRetryAfter = 8 * kSecond;
constexpr Nanos kBetweenTrials = 500 * kMillisecond;
constexpr Nanos kSilenceInAHurry = 500 * kMillisecond;
constexpr Nanos kSilenceWhileAway = 2 * kSecond;
constexpr int kMostCorrections = 2;

// AWS allows 15 minutes, and some other servers 5.
constexpr Nanos kHarmlessSkew = 4 * kMinute;

// It doubles each time. Half of it is by chance, so that many callers do not come back together.
Nanos pause_after(int tries) {
  const Nanos longest = kFirstPause << (tries - 1);
  std::random_device random;
  return std::uniform_int_distribution<Nanos>(longest / 2, longest)(random);
}

}  // namespace

Caller::Caller(Settings settings, Metrics* metrics)
    : settings_(std::move(settings)), metrics_(metrics), transport_(settings_.ca_bundle), bearings_{settings_.region} {}

Result<Answer> Caller::call(const Call& call) {
  INGLE_ASSIGN(const bool is_trial, admit(call));
  const Nanos started = steady_now();
  const Nanos retry_until = started + (call.is_probe ? call.silence : kNoRetryAfter);
  for (int tries = 1, corrections = 0;;) {
    const Bearings used = bearings();
    std::string host;
    Result<Answer> answer = send(call, is_trial, used, host);
    if (answer && answer->is_whole && call.is_final(*answer)) {
      note_end(started, true, {});
      return answer;
    }
    if (answer && corrections < kMostCorrections && correct(used, *answer)) {
      ++corrections;
      continue;
    }
    const Refusal refusal = refusal_of(answer, call.action, host, settings_);
    const Nanos length = pause_after(tries);
    if (!is_trial && tries++ < refusal.tries && steady_now() + length < retry_until && pause(length)) continue;

    const Error error{Fault::kUnavailable, refusal.message};
    note_end(started, false, refusal.is_absence ? std::optional(error) : std::nullopt);
    if (metrics_ != nullptr) metrics_->add(kFailures, {{"action", call.action}});
    return Failure(error);
  }
}

// Returns whether the call is the one that tries a server that was away.
Result<bool> Caller::admit(const Call& call) {
  const std::lock_guard lock(mutex_);
  if (!absence_) return false;
  if (call.is_probe && !hurried_) return true;
  if (hurried_ || steady_now() < next_trial_) return Failure(*absence_);
  next_trial_ = steady_now() + call.silence + kBetweenTrials;
  return true;
}

Caller::Bearings Caller::bearings() {
  const std::lock_guard lock(mutex_);
  return bearings_;
}

Result<Answer> Caller::send(const Call& call, bool is_trial, const Bearings& used, std::string& host) {
  const SignedRequest request = sign(call.request, settings_, used.region, system_clock().now() + used.clock_offset);
  host = request.host;
  Result<Answer> answer = transport_.exchange(request, call.max_answer_bytes,
                                              [&](Nanos length) { return bear_silence(call, is_trial, length); });
  if (metrics_ == nullptr) return answer;
  metrics_->add(kRequests, {{"action", call.action}});
  if (!answer) return answer;
  metrics_->add(kBytes, {{"direction", "sent"}}, static_cast<double>(request.body.size()));
  metrics_->add(kBytes, {{"direction", "received"}}, static_cast<double>(answer->body.size()));
  return answer;
}

// Calls that were under way when the server was found away give their threads back soon.
Status Caller::bear_silence(const Call& call, bool is_trial, Nanos length) {
  if (length < kSilenceInAHurry) return {};
  const std::lock_guard lock(mutex_);
  if (hurried_) return fail(Fault::kUnavailable, "this node is stopping");
  const Nanos longest = absence_ && !is_trial ? kSilenceWhileAway : call.silence;
  if (length < longest) return {};
  return fail(Fault::kUnavailable, "it was silent for " + format_duration(longest));
}

// Returns whether the refusal told of another region or time. Only the region's name is taken from a redirect, so no
// answer can send the credentials to a host of its choice.
bool Caller::correct(const Bearings& used, const Answer& answer) {
  if (answer.status < 300 || answer.status > 403) return false;
  std::string region(answer.header("x-amz-bucket-region"));
  if (region.empty()) region = xml_text(answer.body, "Region");
  const bool has_moved = is_region(region) && region != used.region;

  const time_t date = curl_getdate(std::string(answer.header("date")).c_str(), nullptr);
  const bool has_date = date > 0 && date < kMaxTime / kSecond;
  const Nanos offset = has_date ? date * kSecond - round_down(system_clock().now(), kSecond) : used.clock_offset;
  const bool is_skewed = std::abs(offset - used.clock_offset) > kHarmlessSkew;

  const std::lock_guard lock(mutex_);
  if (has_moved && std::exchange(bearings_.region, region) != region)
    log_info(fmt::format("the bucket {} is in the region {}, and not in {}", settings_.bucket, region, used.region));
  if (is_skewed && std::exchange(bearings_.clock_offset, offset) == used.clock_offset && std::abs(offset) > kMinute) {
    log_warning(fmt::format("this machine's clock is {} {} that of S3; requests are signed by S3's",
                            format_duration(std::abs(offset)), offset > 0 ? "behind" : "ahead of"));
  }
  return has_moved || is_skewed;
}

// Returns false if there is no point in going on.
bool Caller::pause(Nanos length) {
  std::unique_lock lock(mutex_);
  return !hurrying_.wait_for(lock, std::chrono::nanoseconds(length), [this] { return hurried_ || absence_; });
}

void Caller::note_end(Nanos started, bool is_settled, const std::optional<Error>& absence) {
  const std::lock_guard lock(mutex_);
  if (is_settled) settled_ = steady_now();
  if (absence && !hurried_ && settled_ && *settled_ > started) return;  // It has answered another since.
  absence_ = absence;
  next_trial_ = steady_now() + kBetweenTrials;
}

Status Caller::check_reachable() {
  const std::lock_guard lock(mutex_);
  return absence_ && steady_now() < next_trial_ ? Failure(*absence_) : Status();
}

bool Caller::was_settled_within(Nanos length) {
  const std::lock_guard lock(mutex_);
  return !absence_ && settled_ && steady_now() - *settled_ < length;
}

void Caller::hurry() {
  const std::lock_guard lock(mutex_);
  hurried_ = true;
  hurrying_.notify_all();
}

}  // namespace ingle::s3
