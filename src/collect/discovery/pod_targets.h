#pragma once

#include "collect/discovery/candidate.h"
#include "collect/discovery/pod.h"

namespace ingle {

// The targets of a running pod. No profile is in two of them.
//
// A pod with profiles.grafana.com/NAME.scrape annotations is scraped as they say, unless a rule drops it. Another pod
// is offered to the rules port by port, as in Prometheus, but only if the job has rules that choose pods.
ResolvedTargets resolve_all(const Job& job, const Pod& pod, const Limits& limits);

}  // namespace ingle
