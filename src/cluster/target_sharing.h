#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "cluster/bulletin.h"
#include "cluster/scrape_status.h"
#include "cluster/target_claims.h"
#include "collect/collector.h"

namespace ingle::cluster {

// Has a collector scrape this node's share of the targets that it finds. Thread-safe.
//
// A scrape counts only if the node has had the target's claim, without a break, from before its baseline until its
// answer arrived. A target that is to move starts no more scrapes, and its claim goes when the last of them has ended.
class TargetSharing {
 public:
  // The collector must be one that leaves the choice of targets to others.
  TargetSharing(Membership& membership, Collector& collector);

  // Of the whole cluster.
  Result<ScrapeStatus> status() const;

 private:
  using Targets = std::shared_ptr<const std::vector<Target>>;

  Nanos run_round();
  void notice_changes();
  Status settle();
  Status settle_claims(sql::Connection& connection, bool audits);
  TargetKeys wanted() const;
  void keep_only(const TargetKeys& keys);
  void tell_collector();
  std::string report() const;

  Membership& membership_;
  Collector& collector_;

  // These belong to the thread of the rounds.
  std::shared_ptr<const Stay> stay_;
  std::optional<TargetClaims> claims_;  // Of that stay.
  Targets found_;
  std::multimap<TargetKey, const Target*> by_key_;  // Of found_.
  bool is_offered_ = false;
  std::map<TargetKey, std::shared_ptr<const ScrapePermit>> held_;
  std::map<TargetKey, std::weak_ptr<const ScrapePermit>> leaving_;
  bool is_stale_ = false;  // The collector and waiting_ do not show the above.
  Nanos next_audit_ = 0;
  uint64_t era_ = 0;
  bool is_failing_ = false;

  mutable std::mutex mutex_;           // Guards the next.
  std::vector<TargetStatus> waiting_;  // What is to come to this node.

  Bulletin bulletin_;
  Repeater rounds_;
};

}  // namespace ingle::cluster
