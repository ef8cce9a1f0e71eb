// A node is a member for as long as its row is in the table `nodes`. It renews the row, and any node removes those that
// have run out by the database's clock. All that a node holds goes with its row, so nothing is taken from a node whose
// renewal has succeeded. Each statement commits on its own: a paused node holds no lock.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "cluster/probe.h"
#include "collect/cluster_settings.h"
#include "sql/database.h"

namespace ingle::cluster {

// One unbroken stay of a node in the cluster. Thread-safe.
class Stay {
 public:
  int64_t id() const { return id_; }

  // True only if the row is there now. It needs no round trip, so it is false, too, when that is not known.
  bool is_sure() const;

 private:
  friend class Membership;
  Stay();

  const int64_t id_;
  std::atomic<Nanos> sure_until_ = 0;
};

// For how long a node would keep data. Of two, the greater keeps more.
struct Keeping {
  Nanos retention = 0;
  int64_t retention_bytes = 0;
  Nanos history_retention = 0;

  auto operator<=>(const Keeping&) const = default;
};

struct NodeFacts {
  std::string name;
  NodeRole role = NodeRole::kAll;
  std::string url;
  Keeping keeping;
};

struct NodeRow {
  int64_t id = 0;
  NodeFacts facts;
  Nanos joined = 0;  // These two are by the database's clock.
  Nanos renewed = 0;
};

// By name.
Result<std::vector<NodeRow>> list_nodes(sql::Connection& connection);

// Thread-safe.
class Membership {
 public:
  // Two pools of one database. No load of requests can use up the node's own, and so make it seem dead.
  struct Pools {
    std::shared_ptr<sql::Database> own;
    std::shared_ptr<sql::Database> of_requests;
  };

  static Result<std::unique_ptr<Membership>> join(Pools pools, NodeFacts facts, Nanos lease);

  // Leaves, which frees all that the node holds. Its work must have ended.
  ~Membership();

  const NodeFacts& facts() const { return facts_; }
  Nanos lease() const { return lease_; }

  // How often the node should look at what the others do.
  Nanos beat() const;

  // A node that finds its row gone joins again, with a new stay that holds nothing.
  std::shared_ptr<const Stay> stay() const;
  uint64_t rejoins() const { return rejoins_; }

  // The renewals tell whether the database answers, and takes writes.
  const Probe& postgres() const { return postgres_; }

  // With no transaction. They fail at once while the database is away.
  Result<sql::Lent> connect();
  Result<sql::Lent> connect_for_request();

  Status remove_silent_nodes();

 private:
  Membership(Pools pools, NodeFacts facts, Nanos lease);
  Status begin_stay();
  Status renew();
  void note_renewal(Stay& stay, Nanos asked);

  const Pools pools_;
  const NodeFacts facts_;
  const Nanos lease_;
  std::atomic<uint64_t> rejoins_ = 0;
  std::atomic<Nanos> last_renewal_ = 0;  // These two are by time_since_boot().
  std::atomic<Nanos> last_break_ = 0;

  mutable std::mutex mutex_;  // Guards the next.
  std::shared_ptr<Stay> stay_;

  Probe postgres_;
};

}  // namespace ingle::cluster
