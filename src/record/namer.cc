#include "record/namer.h"

#include "native/build_id.h"

namespace ingle::record {
namespace {

// A file that is held open may still be written over, as by cp.
std::shared_ptr<const native::Binary> open_if_unchanged(const Descriptor& file, std::string_view build_id) {
  std::shared_ptr<const native::Binary> binary = native::Binary::open(path_of(file)).value_or(nullptr);
  return binary && native::build_key(binary->facts().build_id) == native::build_key(build_id) ? binary : nullptr;
}

}  // namespace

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
    if (held != files.end() && !held->second) binaries[id] = nullptr;  // Its path has had two files.
    if (binaries[id] || held == files.end() || !held->second) continue;
    binaries[id] = held_binaries_.find(held->first);
    if (binaries[id]) continue;
    binaries[id] = open_if_unchanged(*held->second, tree.text(mapping.build_id));
    if (binaries[id]) held_binaries_.add(held->first, binaries[id]);
  }
  return binaries;
}

}  // namespace ingle::record
