// A profile that has addresses, as LNT would keep it.
#pragma once

#include <string>
#include <vector>

#include "lnt/model.h"
#include "native/symbolize.h"

namespace ingle {

// In counts. Callers are left out: each sample counts for its own instruction, in the function that the binary has
// there. A function whose code is not at hand is listed without instructions, and `warnings` say so.
//
// Fails if no function has instructions, or if a value is negative.
Result<lnt::Document> lnt_document(const Profile& profile, const native::MappedBinaries& binaries,
                                   std::vector<std::string>& warnings);

}  // namespace ingle
