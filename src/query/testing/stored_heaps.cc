#include "query/testing/stored_heaps.h"

namespace ingle::testing {

Status upload_heaps(Store& store, const FleetSchedule& schedule, FleetHeap& heap) {
  constexpr size_t kBatch = 512;
  const Nanos every = schedule.plan().every;
  std::vector<Upload> uploads;
  for (const FleetTurn& turn : schedule.turns()) {
    const auto add = [&](const char* name, const Stacks& stacks, const SampleType& type) {
      uploads.push_back({.series = {.labels = schedule.processes()[turn.process].labels, .name = name},
                         .timing = {turn.time, every, every},
                         .profile = profile_of(stacks, type)});
    };
    const FleetHeap::Snapshot snapshot = heap.take(turn);
    add("memory", snapshot.heap, {"inuse_space", "bytes", Kind::kGauge});
    add("goroutine", snapshot.goroutines, {"goroutine", "count", Kind::kGauge});
    if (uploads.size() < kBatch && &turn != &schedule.turns().back()) continue;
    for (const Result<Receipt>& receipt : store.add_all(uploads)) INGLE_TRY(receipt);
    uploads.clear();
  }
  return {};
}

}  // namespace ingle::testing
