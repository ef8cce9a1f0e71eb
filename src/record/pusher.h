// Sends what is recorded to a server, as an agent does.
#pragma once

#include <memory>
#include <set>
#include <string>

#include "collect/forward/forwarder.h"
#include "profile/profile.h"
#include "sources/remote.h"

namespace ingle::record {

// With the value "perf", on every series. It keeps them apart from what is scraped from the same service.
inline constexpr std::string_view kProfilerLabel = "profiler";

// For one thread at a time.
class Pusher {
 public:
  // With no `spool_folder`, it makes a temporary one.
  static Result<std::unique_ptr<Pusher>> open(const std::string& server, const std::string& spool_folder);
  ~Pusher();

  std::string address() const { return remote_->address(); }

  // `labels` lack the two that are the same everywhere.
  Status push(const std::string& service, Labels labels, const Profile& profile);

  // Whether the server has CPU profiles of the service from another profiler, and that was not told before.
  bool finds_other_profiler(const std::string& service);

  // Waits for the server to take the rest. A failure says where that is kept.
  Status finish();

 private:
  Pusher() = default;

  std::optional<Remote> remote_;
  std::string folder_;
  bool is_temporary_ = false;
  Metrics metrics_;
  std::unique_ptr<Forwarder> forwarder_;
  std::set<std::string> told_;
};

}  // namespace ingle::record
