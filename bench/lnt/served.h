#pragma once

#include <sys/types.h>

#include <memory>
#include <optional>
#include <string>

#include "client/http_client.h"

namespace ingle::bench {

// `ingle serve` as a child process, with one connection to it. It is stopped with this.
class Served {
 public:
  static Result<std::unique_ptr<Served>> start(const std::string& program, const std::string& data);
  ~Served();

  // The body of a 2xx answer. `function` is that parameter of the query.
  Result<std::string> get(const std::string& path, std::optional<std::string_view> function = {});
  Result<std::string> post(const std::string& path, std::string_view body);

  // Of all its threads so far.
  Nanos cpu_time() const;

 private:
  Served() = default;
  Result<std::string> ask(const std::string& path, HttpRequest request);

  pid_t child_ = 0;
  Url url_;
  HttpClient client_;
};

}  // namespace ingle::bench
