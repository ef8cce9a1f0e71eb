#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "cluster/backends.h"
#include "cluster/leases.h"
#include "cluster/membership.h"
#include "store/settings.h"

namespace ingle::cluster {

inline constexpr const char* kUpkeepLease = "upkeep";
inline constexpr const char* kFindingsLease = "findings";

// Whether `now` is far ahead of the database's clock, which the nodes' renewals show to within a `lease`.
bool is_clock_ahead(Nanos now, const std::vector<NodeRow>& nodes, Nanos lease);

// A server's part in a cluster: it stays a member, watches the back ends, and holds the leases that suit it.
// Thread-safe.
class Member {
 public:
  // `url` is where it listens.
  static Result<std::unique_ptr<Member>> join(const ClusterSettings& settings, const StoreSettings& storage,
                                              const std::string& url, const Backends& backends);

  Membership& membership() { return *membership_; }
  const NodeFacts& facts() const { return membership_->facts(); }

  // PostgreSQL, and then S3.
  std::vector<const Probe*> probes() const { return {&membership_->postgres(), &s3_}; }

  // The names of the back ends that the work of `role` needs, and that are away. It does not wait.
  std::vector<std::string> missing_for(NodeRole role) const;

  // From now on the node takes the leases when they are free, as far as its role allows.
  void seek_leases();

  // A node that has the search switched off leaves its lease to the others.
  void set_searching(bool is_on) { is_searching_ = is_on; }

  AskTenure tenure_of(const std::string& name) const;

  // Repeats `attempt` for a minute while it fails as kUnavailable, and waits out the absence of the database.
  Status insist(const std::function<Status()>& attempt) const;

  // The node is about to stop, so nothing should wait or be tried again.
  void begin_stop();

  // In Prometheus's text format. It does not wait.
  std::string metrics() const;

 private:
  Member(std::unique_ptr<Membership> membership, std::shared_ptr<s3::Bucket> bucket);
  Status look_around();
  bool wants(const std::string& lease, const std::vector<NodeRow>& nodes);
  bool would_expire_too_much(const std::vector<NodeRow>& nodes);

  const std::unique_ptr<Membership> membership_;
  const std::shared_ptr<s3::Bucket> bucket_;
  Probe s3_;
  Leases leases_;
  std::atomic<bool> stopping_ = false;
  std::atomic<bool> is_searching_ = true;
  bool is_outkept_ = false;  // These two keep a warning from being repeated.
  bool is_ahead_ = false;

  mutable std::mutex mutex_;  // Guards the next.
  std::vector<NodeRow> nodes_;

  Repeater looking_;
};

}  // namespace ingle::cluster
