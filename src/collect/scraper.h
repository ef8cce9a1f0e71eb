#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "base/metrics.h"
#include "base/worker_pool.h"
#include "client/http_client.h"
#include "collect/job.h"
#include "collect/subtractor.h"

namespace ingle {

// One scraped profile, already a delta where it has to be. `pprof` is uncompressed, and lasts for the call.
// A scrape of metrics is one too, as a transfer.
struct Scraped {
  SeriesKey series;
  Timing timing;
  std::string_view pprof;
  bool validated = false;  // The delta has read all of it, or we wrote it.
};

struct EndpointHealth {
  std::optional<Nanos> last_scrape;
  std::string last_error;  // Empty if the last scrape worked.
  size_t state_bytes = 0;
};

struct TargetHealth {
  std::shared_ptr<const Target> target;
  std::vector<EndpointHealth> endpoints;  // In the order of the target's.
};

// The right of one node of a cluster to scrape a target. The scraper keeps it until the target's last scrape has ended.
struct ScrapePermit {
  // Places the turns on the time of day. It is the same on all nodes, so no turn is taken twice when the target moves.
  uint64_t seed = 0;

  // Whether no other node can have had the target since the permit was made. It must not wait.
  std::function<bool()> is_valid;
};

using ScrapePermits = std::vector<std::shared_ptr<const ScrapePermit>>;

// Polls targets. One thread makes all the requests without waiting for any, so a slow or dead target delays no other;
// a few workers subtract and deliver. Thread-safe.
class Scraper {
 public:
  // Called on several threads at once. A failure is shown as the endpoint's last error.
  using Sink = std::function<Status(const Scraped&)>;

  Scraper(Sink sink, DeltaMonitor& monitor, const Limits& limits, const Clock& clock, Metrics& metrics);
  // Drops the requests in progress, and delivers the answers that have arrived.
  ~Scraper();

  // A target that stays the same keeps its turn and its baselines. New ones are spread evenly over their interval,
  // the first at once, and the memory of those that are gone is freed.
  // In a cluster each has a permit, in the same order. With another permit it is a new target.
  void set_targets(const std::vector<Target>& targets, const ScrapePermits& permits = {});

  std::vector<TargetHealth> health() const;

 private:
  struct Poll;
  struct ActiveTarget {
    std::shared_ptr<const Target> target;
    std::shared_ptr<const ScrapePermit> permit;
    std::vector<std::shared_ptr<Poll>> polls;
  };

  ActiveTarget activate(const Target& target, std::shared_ptr<const ScrapePermit> permit, double phase);
  void run();
  std::vector<std::shared_ptr<Poll>> take_due(Nanos now);
  void request(const std::shared_ptr<Poll>& poll);
  Status deliver(Poll& poll, std::string_view body, Nanos requested);
  Status deliver_metrics(Poll& poll, std::string_view body, Nanos requested);
  void pass_over(Poll& poll);
  void record(Poll& poll, Nanos requested, const Status& status);

  const Sink sink_;
  DeltaMonitor& monitor_;
  const Limits limits_;
  const Clock& clock_;
  Metrics& metrics_;

  mutable std::mutex mutex_;  // Guards the three below, and the health of each poll.
  std::vector<ActiveTarget> targets_;
  std::multimap<Nanos, std::weak_ptr<Poll>> turns_;  // By steady_now().
  bool stopping_ = false;

  HttpClient client_;
  WorkerPool workers_;
  std::thread thread_;
};

}  // namespace ingle
