#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "store/s3/signing.h"

namespace ingle::s3 {

struct Answer {
  int status = 0;
  Fields headers;  // Names are in lower case.
  std::string body;
  bool is_whole = true;  // Unless the connection broke, or there was too much.

  // Empty if there is none.
  std::string_view header(std::string_view name) const;
};

// Single HTTP exchanges, over connections that are kept open. It follows no redirect. Thread-safe.
class Transport {
 public:
  explicit Transport(std::string ca_bundle);
  ~Transport();

  // Is told, several times a second, for how long no byte has come or gone. Its failure ends the exchange.
  using BearSilence = std::function<Status(Nanos length)>;

  // Fails if the server cannot be reached.
  Result<Answer> exchange(const SignedRequest& request, uint64_t max_answer_bytes, const BearSilence& bear);

 private:
  class Line;

  std::string ca_bundle_;
  std::mutex mutex_;  // Guards the next.
  std::vector<std::unique_ptr<Line>> idle_;
};

}  // namespace ingle::s3
