#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "formats/pprof_message.h"

namespace ingle::pprof {

// Finds an item by the id that the file gave it. Ids are usually 1 to n, but may be any 64-bit numbers.
class IdTable {
 public:
  void reserve(size_t items) {
    ids_.reserve(items);
    starts_.reserve(items);
  }

  void add(uint64_t id, const char* start) {
    ids_.push_back(id);
    starts_.push_back(start);
  }

  // Returns the first item whose id is zero or repeated, or kNone.
  Index build() {
    dense_.assign(2 * ids_.size() + 1, kNone);
    for (Index item = 0; item < ids_.size(); ++item) {
      const uint64_t id = ids_[item];
      if (id == 0 || find(id) != kNone) return item;
      (id < dense_.size() ? dense_[id] : sparse_[id]) = item;
    }
    return kNone;
  }

  Index find(uint64_t id) const {
    if (id < dense_.size()) return dense_[id];
    const auto found = sparse_.find(id);
    return found == sparse_.end() ? kNone : found->second;
  }

  uint64_t id(Index item) const { return ids_[item]; }
  const char* start(Index item) const { return starts_[item]; }

 private:
  std::vector<uint64_t> ids_;
  std::vector<const char*> starts_;  // In the input, for error messages.
  std::vector<Index> dense_;
  std::map<uint64_t, Index> sparse_;  // In a hash table, a file could choose ids that all share a bucket.
};

}  // namespace ingle::pprof
