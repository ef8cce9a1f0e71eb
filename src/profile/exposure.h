// How much running a profile's values come from: the seconds of single processes or, of a gauge, the processes.
//
// A profile of one process says so by its duration. A sum of stored profiles lasts from its first to its last, however
// many processes and gaps lie between, so it carries the figure in a comment, which outlasts an export as pprof.
#pragma once

#include "profile/profile.h"

namespace ingle {

// Call it once the duration is set. The note is void in a sum of several profiles, which has another duration.
void note_exposure(Metadata& metadata, const SampleType& type, double exposure);

// 0 if it is not known.
double exposure_of(const Metadata& metadata, const SampleType& type);

}  // namespace ingle
