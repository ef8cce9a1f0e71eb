// One service of a selection, as the search for changes reads it.
#pragma once

#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "compare/changes/source.h"
#include "query/query.h"

namespace ingle {

// Requests a second, by the hash of a process and by hour.
using ScrapedRequests = std::map<std::pair<uint64_t, Nanos>, double>;
Result<ScrapedRequests> scraped_requests(const Query& query);

class StoredService : public changes::StackSource {
 public:
  // `slices` are those of the service that have the query's type. The query must outlive it.
  StoredService(Query& query, std::string name, const std::vector<const Slice*>& slices,
                const ScrapedRequests& scraped);

  changes::ServiceFacts& facts() { return facts_; }

  // The query's selector, narrowed to this service and, where a label tells it, to one of its builds.
  std::string selector_text(std::optional<std::string_view> build) const;

  Status read(TimeRange hours, bool by_process, const Take& take) override;
  Status allow(uint64_t bytes) override;

 private:
  void choose_build_label(const std::vector<const Slice*>& slices);
  void note_processes(const std::vector<const Slice*>& slices);
  void note_presences(const std::vector<const Slice*>& slices, const ScrapedRequests& scraped);
  std::string_view build_name(const MatchedProcess& process, const Shape& shape) const;
  Selector own_selector() const;
  Status scan(TimeRange hours, bool by_process, const Take& take);
  Status pass_on(Query& query, const Found& found, const Take& take);

  Query& query_;
  std::string name_;
  MemoryLoan memory_;
  changes::ServiceFacts facts_;
  bool has_build_label_ = false;  // Otherwise builds are told by their ids.
  std::map<std::string, uint32_t, std::less<>> builds_;
  std::unordered_map<uint64_t, uint32_t> processes_;  // By hash.
  std::vector<std::string> label_names_;
  std::set<Nanos> mixed_hours_;  // Those with several build ids, which roll-ups do not keep apart.
  std::vector<NodeId> nodes_;    // These two are of the vector in hand.
  std::vector<double> values_;
};

}  // namespace ingle
