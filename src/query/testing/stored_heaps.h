#pragma once

#include "compare/testing/fleet_heap.h"
#include "store/store.h"

namespace ingle::testing {

// Uploads each turn's heap and goroutines. The store's clock must be at the fleet's end.
Status upload_heaps(Store& store, const FleetSchedule& schedule, FleetHeap& heap);

}  // namespace ingle::testing
