// Who holds what: the stacks of many profiles in one table, each with the function that answers for it.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "profile/call_tree.h"
#include "symbols/place.h"

namespace ingle::leaks {

// A function, or one whole stack with its lines. Growth is looked for in both, so they share their numbers.
using Site = uint32_t;

class Holders {
 public:
  struct Call {
    Place place;
    bool is_own = false;  // In the service's code, and not in a library or runtime.
  };

  // Takes in the stacks of one tree, each only once.
  class Importer {
   public:
    Importer(Holders& holders, CallTree tree) : holders_(&holders), tree_(std::move(tree)) {}

    Site stack_at(NodeId node);

   private:
    uint32_t call_of(FrameId frame);

    Holders* holders_;
    CallTree tree_;
    std::unordered_map<NodeId, Site> stacks_;
    std::unordered_map<FrameId, uint32_t> calls_;
  };

  // A stack with none of the service's code is named by where it began if it is a goroutine's, and otherwise by where
  // it called the runtime.
  explicit Holders(bool of_goroutines);

  size_t size() const { return sites_.size(); }
  uint64_t memory_bytes() const;

  bool is_function(Site site) const { return sites_[site].function == site; }
  // The innermost function of the service's own code.
  Site function_of(Site site) const { return sites_[site].function; }
  const std::string& name_of(Site function) const { return holder_in(function).place.function; }

  // Root first.
  std::vector<const Call*> calls_in(Site stack) const;
  // The call in function_of(stack).
  const Call& holder_in(Site stack) const { return calls_[sites_[stack].holder]; }

 private:
  struct Entry {
    Site parent = 0;
    uint32_t call = 0;
    uint32_t holder = 0;  // A call.
    Site function = 0;
  };

  uint32_t intern(Call call);
  Site below(Site parent, uint32_t call);
  bool takes_over(const Call& call, Site parent) const;
  Site function_called_in(uint32_t call);

  bool of_goroutines_;
  std::vector<Entry> sites_;  // The first is the empty stack.
  std::vector<Call> calls_;
  std::map<std::tuple<std::string, std::string, int64_t>, uint32_t> call_index_;
  std::unordered_map<uint64_t, Site> stack_index_;
  std::unordered_map<std::string, Site> function_index_;
};

}  // namespace ingle::leaks
