#include "record/namer.h"

namespace ingle::record {

Result<Profile> Namer::name(Profile profile, const HeldFiles& files) {
  INGLE_ASSIGN(const native::MappedBinaries binaries, binaries_of(profile, files));
  return local_names_.apply(native::symbolized(std::move(profile), binaries));
}

Result<native::MappedBinaries> Namer::binaries_of(Profile& profile, const HeldFiles& files) {
  const CallTree& tree = profile.tree;
  INGLE_ASSIGN(native::MappedBinaries binaries, binaries_->binaries_of(tree, profile.warnings));
  for (uint32_t id = 1; id < binaries.size(); ++id) {
    const Mapping& mapping = tree.mapping(MappingId{id});
    const auto held = files.find(tree.text(mapping.build_id == kEmptyString ? mapping.file : mapping.build_id));
    if (binaries[id] || held == files.end() || !held->second) continue;
    binaries[id] = held_binaries_.find(held->first);
    if (binaries[id]) continue;
    binaries[id] = native::Binary::open(path_of(*held->second)).value_or(nullptr);
    if (binaries[id]) held_binaries_.add(held->first, binaries[id]);
  }
  return binaries;
}

}  // namespace ingle::record
