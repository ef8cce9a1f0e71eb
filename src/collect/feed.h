#pragma once

#include <optional>
#include <string_view>

#include "base/gzip.h"
#include "base/limits.h"
#include "collect/job.h"
#include "collect/subtractor.h"

namespace ingle {

// Buffers that all the feeds of one thread share.
struct Workspace {
  Gzip gzip;
  delta::Scratch scratch;
};

// Turns the successive answers of one endpoint into profiles that add up. Not thread-safe.
class Feed {
 public:
  struct Output {
    std::string_view pprof;  // Uncompressed, and empty after a baseline. It lies in the body or the workspace.
    Timing timing;
    bool restarted = false;
    uint64_t clamped_values = 0;
  };

  Feed(const Endpoint& endpoint, DeltaMonitor& monitor);

  // `requested` is when the request was sent, by our clock: the target's clock is never trusted.
  // A failure leaves the feed as it was, so the next delta also covers this one's time.
  Result<Output> accept(std::string_view body, Nanos requested, const Limits& limits, Workspace& workspace);

  size_t state_bytes() const { return subtractor_ ? subtractor_->state_bytes() : 0; }

 private:
  Result<Output> subtract(std::string_view pprof, Nanos requested, delta::Scratch& scratch);
  Nanos covered_time(std::string_view pprof) const;

  std::string url_;
  Nanos interval_;
  Nanos duration_;
  std::optional<Subtractor> subtractor_;  // For a cumulative profile.
  Nanos last_accepted_ = 0;
};

}  // namespace ingle
