#pragma once

#include <optional>
#include <string_view>

#include "base/result.h"
#include "collect/reference_delta.h"
#include "delta/delta.h"

namespace ingle::testing {

// Feeds the same profiles to each path of the fast delta and to the reference.
class DeltaComparison {
 public:
  // Fails, and says how, if they disagree. Otherwise gives their step, or nothing if they all refused the profile.
  // The step is valid until the next call.
  Result<std::optional<delta::Step>> next(std::string_view profile, bool restarted = false);

 private:
  delta::Stream best_{{.path = delta::Path::kBest}};
  delta::Stream portable_{{.path = delta::Path::kPortable}};
  delta::Scratch best_scratch_;
  delta::Scratch portable_scratch_;
  ReferenceDelta reference_;
};

}  // namespace ingle::testing
