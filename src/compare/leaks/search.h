// Finds leaks in the snapshots of some processes, wherever those come from.
#pragma once

#include <functional>

#include "compare/leaks/leak.h"
#include "compare/leaks/lives.h"

namespace ingle::leaks {

// The indexes of those that are searched unless one is asked for: the best of the heap, and then that of goroutines.
std::vector<size_t> usual_types(std::span<const SampleType> types);

// Refuses a counter.
Status check_type(const SampleType& type);

bool is_of_goroutines(const SampleType& type);

// The processes of one service, in one sample type.
struct Suspects {
  std::string service;
  SampleType type;
  const Holders& holders;
  size_t processes = 0;
  // It is called once for each process, and again for a few that leak. It adds to the holders.
  std::function<Result<Watched>(size_t process)> read;
  // Is told how many bytes the search needs, and may refuse.
  std::function<Status(uint64_t bytes)> reserve = [](uint64_t /*bytes*/) { return Status(); };
};

class Search {
 public:
  explicit Search(Origin origin) : origin_(origin) {}

  // The heap should come first: it shows restarts best, and the other types then know of them.
  Status add(const Suspects& suspects);

  // Fills in the leaks and the history.
  void finish(LeakReport& report) &&;

 private:
  void note_history(const Census& census);

  Origin origin_;
  std::map<Labels, std::vector<Nanos>> restarts_;
  std::vector<std::pair<double, Leak>> leaks_;  // Each with its rank.
  LeakHistory history_;
};

}  // namespace ingle::leaks
