#include "query/testing/stored_fleet.h"

namespace ingle::testing {

Status upload_fleet(Store& store, const FleetSchedule& schedule, const FleetService& service) {
  constexpr size_t kBatch = 512;
  std::vector<Upload> uploads;
  for (const FleetTurn& turn : schedule.turns()) {
    uploads.push_back({.series = {.labels = schedule.processes()[turn.process].labels, .name = "process_cpu"},
                       .timing = {turn.time, 10 * kSecond, 10 * kSecond},
                       .profile = service.cpu_profile(turn)});
    if (uploads.size() < kBatch && &turn != &schedule.turns().back()) continue;
    for (const Result<Receipt>& receipt : store.add_all(uploads)) INGLE_TRY(receipt);
    uploads.clear();
  }
  return {};
}

}  // namespace ingle::testing
