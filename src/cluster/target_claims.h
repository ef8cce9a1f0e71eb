// Two things decide who scrapes a target. The *plan* says who should, and is made by whichever node first sees that the
// nodes or their targets have changed. A *claim* says who may: only one node has it, until that lets go or its stay
// ends.
#pragma once

#include <cstdint>
#include <optional>

#include "cluster/share_plan.h"
#include "sql/connection.h"

namespace ingle::cluster {

// The part of one stay in all that. For one thread.
class TargetClaims {
 public:
  explicit TargetClaims(int64_t node) : node_(node) {}

  // Tells the others which targets this node has in its configuration.
  Status offer(sql::Connection& connection, const TargetKeys& keys) const;

  // Brings share() up to date, and the plan first if need be. Returns whether the share has changed.
  Result<bool> follow_plan(sql::Connection& connection);
  const TargetKeys& share() const { return share_; }

  // Returns those of `keys` that this node now has.
  Result<TargetKeys> claim(sql::Connection& connection, const TargetKeys& keys);
  Status release_all_but(sql::Connection& connection, const TargetKeys& kept);

 private:
  // Which plan it is, and a checksum of the offers that it was made from.
  struct Edition {
    int64_t version = 0;
    int64_t basis = 0;

    bool operator==(const Edition&) const = default;
  };

  static Result<bool> make_plan(sql::Connection& connection, Edition& edition, Shares& shares);

  int64_t node_;
  std::optional<Edition> edition_;
  TargetKeys share_;

  // Numbers the statements. A release that timed out may yet be carried out, and must not undo a later claim.
  int64_t serial_ = 0;
};

}  // namespace ingle::cluster
