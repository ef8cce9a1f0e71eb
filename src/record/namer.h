#pragma once

#include "formats/perf/local_names.h"
#include "native/local_binaries.h"
#include "record/mapped_files.h"

namespace ingle::record {

// Names the frames of what was just recorded on this machine. For one thread at a time.
class Namer {
 public:
  explicit Namer(std::shared_ptr<native::LocalBinaries> binaries) : binaries_(std::move(binaries)) {}

  Result<Profile> name(Profile profile, const HeldFiles& files);

  // For each mapping of the profile, which may get warnings.
  Result<native::MappedBinaries> binaries_of(Profile& profile, const HeldFiles& files);

 private:
  std::shared_ptr<native::LocalBinaries> binaries_;
  native::BinaryCache held_binaries_{native::kLocalCacheBytes};
  perf::LocalNames local_names_;
};

}  // namespace ingle::record
