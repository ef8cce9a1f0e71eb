#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "collect/config.h"
#include "collect/discovery/discovery.h"
#include "collect/scraper.h"
#include "collect/subtractor.h"

namespace ingle {

// Finds targets, scrapes them and subtracts: all that the server and the agent have in common. Thread-safe.
class Collector {
 public:
  // Mismatches between the delta methods are saved under `folder`.
  Collector(Scraper::Sink sink, DeltaMethod method, const std::string& folder, const Limits& limits, const Clock& clock,
            Metrics& metrics);

  // For a node of a cluster, before start(): the targets that are found are only listed, and scrape() says which to
  // take.
  void leave_choice() { is_choice_left_ = true; }

  // Never null, and another pointer after each change.
  std::shared_ptr<const std::vector<Target>> found() const;
  void scrape(const std::vector<Target>& targets, const ScrapePermits& permits) {
    scraper_.set_targets(targets, permits);
  }

  Status start(const Config& config) { return discovery_.apply(config); }

  // Takes the jobs of a configuration that was read anew. A failure is logged, and the old jobs go on.
  void reload(const Result<Config>& config);

  std::vector<TargetHealth> targets() const { return scraper_.health(); }
  std::vector<DiscoveryHealth> discovery() const { return discovery_.health(); }

  // The present state of each target, in Prometheus's text format. A target that is gone leaves nothing behind.
  std::string target_metrics() const;

 private:
  void take(const std::vector<Target>& targets);

  Metrics& metrics_;
  bool is_choice_left_ = false;
  mutable std::mutex mutex_;  // Guards the next.
  std::shared_ptr<const std::vector<Target>> found_ = std::make_shared<std::vector<Target>>();
  DeltaMonitor monitor_;
  Scraper scraper_;
  Discovery discovery_;
};

}  // namespace ingle
