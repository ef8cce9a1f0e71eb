#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "base/metrics.h"
#include "collect/config.h"

namespace ingle {

// How one source of targets, such as a file or an API server, is doing.
struct DiscoveryHealth {
  std::string job;
  std::string mechanism;   // "file", "http", "kubernetes"
  std::string last_error;  // Empty if the last attempt worked.
  std::string tenant;
};

// Keeps the targets of the configured jobs up to date. Each source has a thread, so a slow one delays no other.
// Thread-safe.
class Discovery {
 public:
  // Gets all the targets whenever they change: never twice at once, and never after the destructor.
  using Publish = std::function<void(const std::vector<Target>&)>;

  Discovery(Publish publish, Metrics& metrics);
  ~Discovery();

  // Replaces the jobs, and publishes their static targets without waiting for any source. A source that is still
  // configured keeps its targets meanwhile. The limits are those of the first call. A failure changes nothing.
  Status apply(const Config& config);

  std::vector<DiscoveryHealth> health() const;

 private:
  class Source;
  struct Plan;

  void hand_over(const Plan& old, const Plan& next);
  std::shared_ptr<const Plan> plan() const;
  void note_change();
  void publish_changes();
  void publish_plan();

  const Publish publish_;
  Metrics& metrics_;

  std::mutex publish_mutex_;  // Held to publish, and to replace the plan. Taken before mutex_.

  mutable std::mutex mutex_;  // Guards the three below.
  std::shared_ptr<const Plan> plan_;
  bool changed_ = false;
  bool stopping_ = false;

  std::condition_variable wake_;
  std::thread publisher_;
};

}  // namespace ingle
