#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>

#include "base/limits.h"
#include "base/metrics.h"
#include "store/s3/transport.h"

namespace ingle::s3 {

struct Call {
  std::string_view action;  // A verb, for messages and metrics.
  Request request;
  // Whether a whole answer settles the call. A status of 200 does not tell: such an answer may hold an error.
  std::function<bool(const Answer&)> is_final;
  uint64_t max_answer_bytes = kMiB;
  Nanos silence = 5 * kSecond;
  bool is_probe = false;  // It is made even while the server is away, and given up soon.
};

// Makes a call until it is settled. It tries again after what may pass, and learns the server's clock and the bucket's
// region. While the server is away, one call at a time tries it, and the others fail at once. Thread-safe.
class Caller {
 public:
  // `metrics` may be null.
  Caller(Settings settings, Metrics* metrics);

  const Settings& settings() const { return settings_; }

  // Every failure is kUnavailable, and shows no secret.
  Result<Answer> call(const Call& call);

  // Fails if a call would fail at once.
  Status check_reachable();
  bool was_settled_within(Nanos length);

  // From now on nothing is tried twice, and a silent server is soon given up.
  void hurry();

 private:
  // What a request was signed with.
  struct Bearings {
    std::string region;
    Nanos clock_offset = 0;
  };

  Result<bool> admit(const Call& call);
  Bearings bearings();
  Result<Answer> send(const Call& call, bool is_trial, const Bearings& used, std::string& host);
  Status bear_silence(const Call& call, bool is_trial, Nanos length);
  bool correct(const Bearings& used, const Answer& answer);
  bool pause(Nanos length);
  void note_end(Nanos started, bool is_settled, const std::optional<Error>& absence);

  const Settings settings_;
  Metrics* metrics_;
  Transport transport_;

  std::mutex mutex_;  // Guards the rest.
  Bearings bearings_;
  std::optional<Error> absence_;  // Why the server counts as away.
  Nanos next_trial_ = 0;
  std::optional<Nanos> settled_;  // When a call last was.
  bool hurried_ = false;
  std::condition_variable hurrying_;
};

}  // namespace ingle::s3
