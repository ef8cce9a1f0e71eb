#include "compare/testing/heap_log.h"

#include "base/testing/results.h"

namespace ingle::testing {

void HeapLog::add(const Labels& process, Nanos time, const Stacks& stacks) {
  const Profile profile = profile_of(stacks, type_);
  processes_[process].push_back(leaks::holdings_of(profile, profile.columns[0], holders_));
  processes_[process].back().time = time;
}

void HeapLog::add_to(leaks::Search& search) const {
  const auto read = [&](size_t index) -> Result<leaks::Watched> {
    const auto& [labels, snapshots] = *std::next(processes_.begin(), static_cast<ptrdiff_t>(index));
    return leaks::watch(labels, snapshots);
  };
  must(search.add({"shop", type_, holders_, processes_.size(), read}));
}

LeakReport HeapLog::search(leaks::Origin origin) const {
  leaks::Search search(origin);
  add_to(search);
  LeakReport report;
  std::move(search).finish(report);
  return report;
}

}  // namespace ingle::testing
