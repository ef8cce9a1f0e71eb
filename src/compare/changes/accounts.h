// The sets of stacks that a change could be charged to, and what each is held against.
#pragma once

#include <optional>
#include <vector>

#include "compare/changes/stack_series.h"

namespace ingle::changes {

struct Account {
  // Of two with the same stacks, the earlier here is kept.
  enum class Part {
    kSelf,
    kOwn,    // With the library code that it calls.
    kTotal,  // With all that it calls.
    kCall,   // The total of `callee` under this function alone.
    kAll,    // The whole service. Its function is the innermost that nearly every stack has.
  };

  Part part = Part::kSelf;
  uint32_t function = 0;
  uint32_t callee = 0;
  NodeSet nodes;
  double weight = 0;
};

// Those that hold `least_share` for some hours, lightest first, and no two nearly the same. The last is kAll.
std::vector<Account> list_accounts(const StackSeries& series, const std::vector<Function>& functions,
                                   double least_share);

// The stacks with that function.
NodeSet nodes_with(const StackSeries& series, uint32_t function);

// The nearest function above the node that is the program's own, and not the node's. 0 if there is none.
uint32_t own_caller(const StackSeries& series, const std::vector<Function>& functions, uint32_t node);

// A measure of the work that some stacks were for.
struct Reference {
  enum Kind {
    kCallers,  // What else their callers do. The mix of the traffic leaves the two in proportion.
    kService,  // All else. It has more samples, and does not move when a neighbour does.
    kSeconds,
    kRequests,
  };
  // The part of a subtree that is not theirs, which counts so many times.
  struct Stratum {
    uint32_t node = 0;
    double weight = 0;
    double theirs = 0;  // The weight of the stacks that it stands for.
  };

  Kind kind = kService;
  std::vector<Stratum> strata = {{0, 1}};  // Only of the first two kinds.
};

// Nothing if it is kCallers and would be the same as kService.
std::optional<Reference> reference_for(const StackSeries& series, const NodeSet& nodes, Reference::Kind kind);

}  // namespace ingle::changes
