#pragma once

#include "compare/testing/fleet_service.h"
#include "store/store.h"

namespace ingle::testing {

// Uploads each turn's profile as ten seconds of CPU at 100 Hz. The store's clock must be at the fleet's end.
Status upload_fleet(Store& store, const FleetSchedule& schedule, const FleetService& service);

}  // namespace ingle::testing
