#pragma once

#include <atomic>

#include "client/http_client.h"

namespace ingle {

// Does all the waiting of one thread, so that another can end it at once.
class Waiter {
 public:
  // False once it has been stopped.
  bool sleep(Nanos length);

  // Fails once it has been stopped. Check stopped() before reporting a failure.
  Result<HttpAnswer> request(const HttpRequest& request);

  // For any thread.
  void stop();
  bool stopped() const { return stopped_; }

 private:
  HttpClient client_;
  std::atomic<bool> stopped_ = false;
};

}  // namespace ingle
