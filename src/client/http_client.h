// HTTP requests, over libcurl.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "base/time.h"
#include "client/http_options.h"
#include "client/url.h"

namespace ingle {

struct HttpRequest {
  Url url;
  HttpOptions options;
  Nanos timeout = 0;                     // For the whole exchange.
  uint64_t max_body_bytes = 0;           // Of the answer.
  std::optional<std::string_view> body;  // Makes it a POST. It must last until the request is done.
  std::string method;                    // If it is neither GET nor POST.
  std::vector<std::string> headers;      // "Name: value"
  // If set, it gets the body of a 2xx answer piece by piece, and max_body_bytes does not cap that. The first piece is
  // empty, and says that the answer has begun. Returning false ends the request with a failure.
  std::function<bool(std::string_view piece)> stream;
};

struct HttpAnswer {
  int status = 0;
  std::string body;
};

// The body of a 2xx answer. Any other answer is a failure that quotes it.
Result<std::string> body_of_success(Result<HttpAnswer> answer);

// Runs any number of requests at once on the calling thread, and keeps connections open between them.
// Only wake() may be called from other threads. Requests in progress at its destruction are dropped.
class HttpClient {
 public:
  // A failure means that no whole answer came.
  using Done = std::function<void(Result<HttpAnswer>)>;

  HttpClient();
  ~HttpClient();

  // `done` is called once: at once if the request cannot be made, or else from run().
  void start(const HttpRequest& request, Done done);

  // Waits until there is something to do, at most `longest`, and does it.
  void run(Nanos longest);

  // Makes the current or the next run() return.
  void wake();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace ingle
