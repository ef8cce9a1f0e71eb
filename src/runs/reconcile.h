// LNT's rule for a submission that names a stored machine or commit: it may fill in what is not set, and must agree
// with the rest. What it leaves out is not compared, and `tracked` stays as it is.
#pragma once

#include "runs/run.h"

namespace ingle::runs {

// After a conflict `stored` is of no use.
std::optional<Conflict> reconcile(Machine& stored, const Machine& given);
std::optional<Conflict> reconcile(Commit& stored, const Commit& given);

}  // namespace ingle::runs
