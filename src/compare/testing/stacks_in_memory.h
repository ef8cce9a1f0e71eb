// A service for the search for changes to read, with no store.
#pragma once

#include <map>
#include <tuple>
#include <unordered_map>

#include "compare/changes/found_change.h"
#include "compare/changes/source.h"
#include "compare/testing/fleet_service.h"
#include "profile/tree_builder.h"

namespace ingle::testing {

class StacksInMemory : public changes::StackSource {
 public:
  // By default each count is a sample of 10 ms.
  explicit StacksInMemory(SampleType type = {"cpu", "nanoseconds"}, double period = 1e7);

  // A profile of ten seconds. Its labels are as FleetProcess has them.
  void add(const Labels& labels, Nanos time, const Stacks& counts, double requests = -1);
  // In place of any others.
  void add(const FleetSchedule& schedule, const FleetService& service);

  // The largest first.
  std::vector<FoundChange> search();

  Status read(TimeRange hours, bool by_process, const Take& take) override;
  Status allow(uint64_t /*bytes*/) override { return {}; }

 private:
  struct Hour {
    changes::Presence presence;
    std::vector<NodeId> nodes;
    std::vector<double> values;
    double total = 0;
  };

  NodeId node_of(const std::string& stack);
  Hour& note_profile(const Labels& labels, Nanos time, double requests);

  changes::ServiceFacts facts_;
  TreeBuilder tree_;
  std::optional<CallTree> tree_of_fleet_;
  std::unordered_map<std::string, NodeId> nodes_;
  std::map<Labels, uint32_t> processes_;
  std::map<std::pair<Nanos, uint32_t>, Hour> hours_;  // By hour and process.
};

}  // namespace ingle::testing
