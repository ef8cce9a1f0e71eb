// A pin is a copy of a selection's profiles in packs of its own, which never expire. It keeps their trees alive.
#pragma once

#include <string>
#include <vector>

#include "base/deadline.h"
#include "query/selection.h"
#include "store/store.h"

namespace ingle {

struct Pin {
  PinRow row;
  uint64_t profiles = 0;  // Of every kind.
  uint64_t bytes = 0;
};

// The selection's type does not matter: every kind of profile that the selector matches is kept, and so are
// the metrics of its processes.
Result<Pin> create_pin(Store& store, const std::string& name, const Selection& selection, const Deadline& deadline);

// By name.
Result<std::vector<Pin>> list_pins(Store& store, std::string_view tenant);

Status delete_pin(Store& store, std::string_view tenant, std::string_view name);

}  // namespace ingle
