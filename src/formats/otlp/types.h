#pragma once

#include "base/result.h"
#include "formats/otlp/message.h"
#include "profile/profile.h"

namespace ingle::otlp {

// What a profile measures, in the words that pprof has for it.
struct Measure {
  SampleType type;
  Period period;
};

Result<Measure> measure_of(const Record& record, const Dictionary& dictionary);

// Whether the two are sample types of one profile, as pprof would have them.
bool belong_together(const Measure& a, const Measure& b);

// Gives a profile that only counts its samples of CPU or wall-clock time a column of that time, unless
// `is_timed_elsewhere`, and a default type.
void complete_columns(Profile& profile, bool is_timed_elsewhere);

}  // namespace ingle::otlp
