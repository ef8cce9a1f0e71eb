#include "query/binary_library.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/hash.h"
#include "base/log.h"
#include "base/text.h"
#include "native/build_id.h"
#include "native/dwarf_file.h"
#include "native/symbolize.h"

namespace ingle {
namespace {

using native::Binary;
using native::build_key;

uint64_t contents_of(const native::ElfFacts& facts) {
  uint64_t contents = 0;
  if (facts.has_code) contents |= StoredBinary::kCode;
  if (facts.has_symbols) contents |= StoredBinary::kSymbols;
  if (facts.has_dwarf) contents |= StoredBinary::kDwarf;
  return contents;
}

// A file whose DWARF does not open would keep a sound one of its build from being stored.
Result<native::ElfFacts> facts_of(std::string_view bytes) {
  INGLE_ASSIGN(const native::ElfFile file, native::ElfFile::of_bytes(std::string(bytes)));
  if (file.facts().has_dwarf) INGLE_TRY(native::DwarfFile::open(file));
  return file.facts();
}

// In the cache, an edition follows it.
std::string cache_prefix(std::string_view tenant, std::string_view build_id) {
  return fmt::format("{} {} ", tenant, build_key(build_id));
}

}  // namespace

Status BinaryLibrary::set_folders(const std::vector<std::string>& folders) {
  for (const std::string& folder : folders) {
    if (!is_folder(folder))
      return fail(Fault::kUsage, fmt::format("the debug folder {} does not exist", in_quotes(folder)));
  }
  const std::lock_guard lock(folders_mutex_);
  folders_ = native::DebugFolders(folders, {native::kSystemDebugFolder});
  fresh_until_ = 0;
  return {};
}

Result<StoredBinary> BinaryLibrary::upload(std::string_view tenant, std::string_view bytes, std::string_view name,
                                           std::string_view expected_id) {
  constexpr size_t kMaxNameBytes = 255;
  INGLE_ASSIGN(const native::ElfFacts facts, facts_of(bytes));
  const std::string key = build_key(facts.build_id);
  if (key.empty())
    return fail(Fault::kBadInput, "it has no build id, so no profile can be matched to it; link it with --build-id");
  if (!expected_id.empty() && build_key(expected_id) != key)
    return fail(Fault::kBadInput,
                fmt::format("its build id is {}, and not {}", facts.build_id, in_quotes(expected_id)));
  if (contents_of(facts) == 0) return fail(Fault::kBadInput, "it has neither code nor symbols nor DWARF");

  const StoredBinary binary{.key = key,
                            .tenant = std::string(tenant),
                            .build_id = facts.build_id,
                            .name = printable(name.substr(name.rfind('/') + 1, kMaxNameBytes)),
                            .machine = std::string(name_of(facts.machine)),
                            .uploaded = clock_.now(),
                            .contents = contents_of(facts)};
  return shelf_->add(binary, bytes);
}

Result<size_t> BinaryLibrary::remove(std::string_view tenant, std::string_view build_id) {
  INGLE_ASSIGN(const size_t removed, shelf_->remove(tenant, build_key(build_id)));
  const std::lock_guard lock(cache_mutex_);
  cache_.drop_starting_with(cache_prefix(tenant, build_id));
  return removed;
}

uint64_t BinaryLibrary::edition_of(std::string_view tenant, std::string_view build_id) {
  return locate(tenant, build_id).edition;
}

BinaryLibrary::Whereabouts BinaryLibrary::locate(std::string_view tenant, std::string_view build_id) {
  if (build_key(build_id).empty()) return {};
  const std::lock_guard lock(folders_mutex_);
  const Nanos now = clock_.now();
  const bool is_stale = now >= fresh_until_;
  if (is_stale) {
    folders_.look_again();
    in_folders_.clear();
  }
  const auto [known, is_new] = in_folders_.try_emplace(std::string(build_id));
  if (is_new) known->second.paths = folders_.paths_of(known->first);
  for (size_t i = 0; is_new && i < known->second.paths.size(); ++i) {
    const std::string& path = known->second.paths[i];
    known->second.edition = hash_words(known->second.edition, hash_bytes(path), file_size(path).value_or(0));
  }
  // However large the folders are, looking through them takes at most a twentieth of the time.
  if (is_stale) fresh_until_ = now + std::max(kFreshFor, 20 * (clock_.now() - now));

  Whereabouts found = known->second;
  found.uploads = shelf_->of_build(tenant, build_key(build_id));
  if (found.uploads.empty() && found.paths.empty()) return {};
  for (const StoredBinary& upload : found.uploads)
    found.edition = hash_words(found.edition, upload.checksum, upload.uploaded);
  found.edition = hash_words(found.edition, shelf_->dwarf_edition()) | 1;
  return found;
}

Result<std::shared_ptr<const Binary>> BinaryLibrary::find(std::string_view tenant, std::string_view build_id) {
  const Whereabouts found = locate(tenant, build_id);
  if (found.edition == 0) return nullptr;
  const std::string prefix = cache_prefix(tenant, build_id);
  const std::string key = prefix + std::to_string(found.edition);
  if (std::shared_ptr<const Binary> known = cached(key)) return known;
  const std::lock_guard loading(loading_);
  if (std::shared_ptr<const Binary> known = cached(key)) return known;
  INGLE_ASSIGN(std::shared_ptr<const Binary> binary, load(tenant, build_id, found));
  const std::lock_guard lock(cache_mutex_);
  cache_.drop_starting_with(prefix);  // No one will ask for an earlier edition again.
  if (binary) cache_.add(key, binary);
  return binary;
}

Result<Profile> BinaryLibrary::symbolize(std::string_view tenant, Profile profile, Deadline deadline) {
  const CallTree& tree = profile.tree;
  bool is_refreshed = false;
  native::MappedBinaries binaries(tree.size().mappings);
  std::vector<bool> is_looked_for(binaries.size());
  for (uint32_t id = 1; id < tree.size().frames; ++id) {
    const Frame& frame = tree.frame(FrameId{id});
    if (is_looked_for[at(frame.mapping)] || !native::is_bare(tree, frame)) continue;
    is_looked_for[at(frame.mapping)] = true;
    INGLE_TRY(deadline.check());
    if (!std::exchange(is_refreshed, true)) INGLE_TRY(refresh());
    INGLE_ASSIGN(binaries[at(frame.mapping)], find(tenant, tree.text(tree.mapping(frame.mapping).build_id)));
  }
  return native::symbolized(std::move(profile), binaries);
}

std::shared_ptr<const Binary> BinaryLibrary::cached(const std::string& key) {
  const std::lock_guard lock(cache_mutex_);
  return cache_.find(key);
}

Result<std::shared_ptr<const Binary>> BinaryLibrary::load(std::string_view tenant, std::string_view build_id,
                                                          const Whereabouts& found) {
  INGLE_ASSIGN(std::vector<native::ElfFile> files, open_files(build_id, found));
  if (files.empty()) return nullptr;
  Status reached;  // A binary is kept for long, so it must not lack a file that is merely out of reach.
  const auto find_shared = [&](const std::string& id) {
    Result<std::vector<native::ElfFile>> shared = open_files(id, locate(tenant, id));
    if (!shared) reached = Failure(shared.error());
    return shared ? std::move(*shared) : std::vector<native::ElfFile>();
  };
  const Result<std::shared_ptr<const Binary>> binary = Binary::of(std::move(files), find_shared);
  INGLE_TRY(reached);
  if (const std::string problem = binary ? (*binary)->problem() : binary.error().message; !problem.empty())
    log_warning(fmt::format("the binary with the build id {}: {}", build_key(build_id), problem));
  return binary.value_or(nullptr);
}

// The fullest first, so that those that add nothing are not read.
Result<std::vector<native::ElfFile>> BinaryLibrary::open_files(std::string_view build_id,
                                                               const Whereabouts& found) const {
  std::vector<native::ElfFile> files = native::open_matching(found.paths, std::string(build_id));
  uint64_t contents = 0;
  for (const native::ElfFile& file : files) contents |= contents_of(file.facts());
  std::vector<StoredBinary> uploads = found.uploads;
  std::sort(uploads.begin(), uploads.end(), [](const auto& a, const auto& b) { return a.contents > b.contents; });
  for (const StoredBinary& upload : uploads) {
    if ((upload.contents & ~contents) == 0) continue;
    Result<std::string> bytes = shelf_->read(upload);
    if (!bytes && bytes.error().fault != Fault::kInternal) return Failure(bytes.error());
    Result<native::ElfFile> file = bytes ? native::ElfFile::of_bytes(std::move(*bytes)) : Failure(bytes.error());
    if (!file) {
      log_warning(file.error().message + "; delete that binary, and upload it again");
      continue;
    }
    files.push_back(std::move(*file));
    contents |= upload.contents;
  }
  return files;
}

}  // namespace ingle
