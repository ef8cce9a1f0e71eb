#pragma once

#include "cluster/contents.h"
#include "runs/verify.h"
#include "store/verify.h"

namespace ingle::cluster {

struct ClusterVerdict {
  Soundness store;  // Its faults are also those of the binaries.
  runs::Verdict runs;
};

// What verify_folder() and verify_runs() do for a folder. Nodes may be at work meanwhile.
Result<ClusterVerdict> verify_cluster(Contents& cluster, const StepProgress& progress);

}  // namespace ingle::cluster
