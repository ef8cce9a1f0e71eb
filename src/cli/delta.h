#pragma once

#include <string>
#include <vector>

#include "collect/subtractor.h"
#include "sources/sequence.h"

namespace ingle {

// The work of `ingle delta`. A damaged profile costs only its own file: the next delta covers its time too.
// Fails with kCheckFailed if the monitor has seen a mismatch, or else with the last damage.
Status write_deltas(const std::vector<NamedBytes>& inputs, const std::string& out_dir, const Limits& limits,
                    Subtractor& subtractor, const DeltaMonitor& monitor);

}  // namespace ingle
