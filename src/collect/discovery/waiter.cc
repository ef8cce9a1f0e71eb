#include "collect/discovery/waiter.h"

namespace ingle {

bool Waiter::sleep(Nanos length) {
  const Nanos end = steady_now() + length;
  while (!stopped_ && steady_now() < end) client_.run(end - steady_now());
  return !stopped_;
}

// A request that is cut short stays in the client, but never calls back: the client is not run again.
Result<HttpAnswer> Waiter::request(const HttpRequest& request) {
  std::optional<Result<HttpAnswer>> answer;
  client_.start(request, [&](Result<HttpAnswer> got) { answer = std::move(got); });
  while (!answer && !stopped_) client_.run(kHour);
  if (!answer) return fail(Fault::kUnavailable, "stopped");
  return std::move(*answer);
}

void Waiter::stop() {
  stopped_ = true;
  client_.wake();
}

}  // namespace ingle
