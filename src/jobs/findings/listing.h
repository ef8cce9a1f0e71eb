// The findings as people and Prometheus get them.
#pragma once

#include <string>
#include <vector>

#include "jobs/findings/finding_table.h"

namespace ingle {

// Keeps those that are current and no older than `oldest`, and puts first what most deserves a look: leaks, then rises,
// then falls. CPU time goes by cores, and comes before other types, which go by their share.
void rank_findings(std::vector<FindingRow>& rows, Nanos oldest);

// The series of the ranked findings that are not dismissed, as Prometheus's text.
std::string finding_metrics(const std::vector<FindingRow>& ranked);

}  // namespace ingle
