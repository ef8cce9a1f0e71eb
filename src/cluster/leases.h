// A lease gives a job to one node, until that gives it up or its stay ends. Its epoch grows each time that it changes
// hands, and the holder's commits check the epoch, so a node that was paused and knows nothing of it can do no harm.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "cluster/membership.h"
#include "jobs/tenure.h"

namespace ingle::cluster {

struct LeaseRow {
  std::string name;
  int64_t epoch = 0;
  std::optional<int64_t> holder;  // The id of a node that is a member.
};

// By name.
Result<std::vector<LeaseRow>> list_leases(sql::Connection& connection);

// The leases of one node. Thread-safe.
class Leases {
 public:
  explicit Leases(Membership& membership) : membership_(membership) {}

  // Takes each wanted lease that is free, and gives up the others. It never waits for another node. For one thread.
  Status settle(const std::map<std::string, bool>& wanted);

  // It lasts no longer than this object.
  std::optional<Tenure> tenure(const std::string& name) const;

 private:
  struct Held {
    int64_t epoch = 0;
    std::shared_ptr<const Stay> stay;
  };

  Status settle(sql::Connection& connection, LeaseRow lease, bool is_wanted, const std::shared_ptr<const Stay>& stay);
  std::optional<int64_t> epoch_held(const std::string& name) const;
  void note(const std::string& name, std::optional<Held> held);

  Membership& membership_;
  mutable std::mutex mutex_;  // Guards the next.
  std::map<std::string, Held> held_;
};

}  // namespace ingle::cluster
