#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "formats/pprof_message.h"

namespace ingle::pprof {

// Finds an item by the id that the file gave it. Ids are usually 1 to n, but may be any 64-bit numbers.
class IdTable {
 public:
  void reserve(size_t items) { starts_.reserve(items); }

  void add(uint64_t id, const char* start) {
    starts_.push_back(start);
    ids_.empty() && id == in_order_ + 1 ? void(++in_order_) : ids_.push_back(id);
  }

  // Returns the first item whose id is zero or repeated, or kNone.
  Index build() {
    if (!ids_.empty()) dense_.assign(2 * starts_.size() + 1, kNone);
    for (Index item = in_order_; item < starts_.size(); ++item) {
      const uint64_t its_id = id(item);
      if (its_id == 0 || find(its_id) != kNone) return item;
      (its_id < dense_.size() ? dense_[its_id] : sparse_[its_id]) = item;
    }
    return kNone;
  }

  Index find(uint64_t id) const {
    if (id - 1 < in_order_) return id - 1;
    if (id < dense_.size()) return dense_[id];
    const auto found = sparse_.find(id);
    return found == sparse_.end() ? kNone : found->second;
  }

  uint64_t id(Index item) const { return item < in_order_ ? item + 1 : ids_[item - in_order_]; }
  const char* start(Index item) const { return starts_[item]; }

 private:
  Index in_order_ = 0;               // The first items have the ids 1 to this.
  std::vector<uint64_t> ids_;        // Of the others.
  std::vector<const char*> starts_;  // In the input, for error messages.
  std::vector<Index> dense_;
  std::map<uint64_t, Index> sparse_;  // In a hash table, a file could choose ids that all share a bucket.
};

}  // namespace ingle::pprof
