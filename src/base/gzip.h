#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "base/result.h"

namespace ingle {

bool is_gzip(std::string_view bytes);

// Gzip in and out. It keeps its buffers between calls, so a long-lived one stops allocating. Not thread-safe.
class Gzip {
 public:
  Gzip();
  ~Gzip();
  Gzip(const Gzip&) = delete;
  Gzip& operator=(const Gzip&) = delete;

  // Expands every member of `input`, or returns `input` itself if it is not gzip. A result of more than
  // `max_bytes` is a kTooLarge failure. The result is valid until the next expand().
  Result<std::string_view> expand(std::string_view input, uint64_t max_bytes);

  // The result is valid until the next compress().
  std::string_view compress(std::string_view input);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace ingle
