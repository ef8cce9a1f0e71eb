// Makes the roll-ups of a new pack.
//
// For each hour, and for the whole pack, there are three levels: all the profiles of one kind, those that agree in the
// chosen labels, and those of one process. One that would hold few profiles, or the same as the level above, is left
// out.
#pragma once

#include <span>
#include <vector>

#include "store/pack.h"
#include "store/scan.h"
#include "store/settings.h"

namespace ingle {

// A part whose profiles go into the new pack.
struct PackSource {
  const Part* part = nullptr;
  std::vector<uint32_t>
      new_spans;  // For each of its spans, one of the new pack of the same series and hour, or kLeftOut.
};

// Notes the labels on the samples of a vector.
Status note_sample_values(SampleValues& values, std::string_view vector);
void note_sample_values(SampleValues& values, const SampleValues& more);

// `index` has all but its roll-ups. They are added up from the sources' own wherever those fit.
Status add_rollups(PackFile& file, Index& index, Snapshot& snapshot, std::span<const PackSource> sources,
                   TimeRange range, const StoreSettings& settings, Deadline& deadline);

}  // namespace ingle
