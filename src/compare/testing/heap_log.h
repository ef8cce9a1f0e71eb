// Snapshots for a search for leaks, with no store between.
#pragma once

#include <map>

#include "compare/leaks/search.h"
#include "profile/testing/stacks.h"

namespace ingle::testing {

class HeapLog {
 public:
  explicit HeapLog(const SampleType& type = {"inuse_space", "bytes", Kind::kGauge})
      : type_(type), holders_(leaks::is_of_goroutines(type)) {}

  // Those of a process must come in order.
  void add(const Labels& process, Nanos time, const Stacks& stacks);

  void add_to(leaks::Search& search) const;
  LeakReport search(leaks::Origin origin = leaks::Origin::kStore) const;

 private:
  SampleType type_;
  leaks::Holders holders_;
  std::map<Labels, std::vector<leaks::Holdings>> processes_;
};

}  // namespace ingle::testing
