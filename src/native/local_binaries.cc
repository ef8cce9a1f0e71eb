#include "native/local_binaries.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/path.h"
#include "base/text.h"
#include "native/build_id.h"
#include "native/fit.h"
#include "native/load_bias.h"

namespace ingle::native {
namespace {

// "shop.debug" goes with "shop", and "libz.so.1.3" with "libz.so.1".
bool is_named_like(std::string_view given, std::string_view mapped) {
  const std::string_view name = base_name(mapped);
  return !name.empty() && (std::string(base_name(given)) + '.').starts_with(std::string(name) + '.');
}

bool may_be_program(std::string_view file) {
  const std::string_view name = base_name(file);
  return !name.starts_with('[') && !file.starts_with("//") && !name.ends_with(".map") && !name.ends_with(".so") &&
         name.find(".so.") == std::string_view::npos;
}

// Whether it is the one file of the profile that can be a program.
bool is_only_program(const CallTree& tree, MappingId id) {
  const StringId file = tree.mapping(id).file;
  for (uint32_t other = 1; other < tree.size().mappings; ++other) {
    const StringId other_file = tree.mapping(MappingId{other}).file;
    if (id == kNoMapping || (other_file != file && may_be_program(tree.text(other_file)))) return false;
  }
  return may_be_program(tree.text(file));
}

void warn(std::vector<std::string>& warnings, std::string warning) {
  if (std::find(warnings.begin(), warnings.end(), warning) == warnings.end()) warnings.push_back(std::move(warning));
}

// Where GDB looks for the file that .gnu_debuglink names.
void add_linked_paths(const std::string& path, const ElfFile& file, std::vector<std::string>& paths) {
  const Section* link = file.section(".gnu_debuglink");
  const std::string_view bytes = link != nullptr ? file.bytes_of(*link) : "";
  const std::string name(base_name(bytes.substr(0, bytes.find('\0'))));
  if (name.empty()) return;
  const std::string folder = path.substr(0, path.rfind('/') + 1);
  paths.insert(paths.end(), {folder + name, folder + ".debug/" + name, kSystemDebugFolder + folder + name});
}

bool is_complete(const std::vector<ElfFile>& files) {
  const auto has = [&](bool ElfFacts::*fact) {
    return std::any_of(files.begin(), files.end(), [&](const ElfFile& file) { return file.facts().*fact; });
  };
  return has(&ElfFacts::has_code) && has(&ElfFacts::has_dwarf);
}

}  // namespace

Result<std::shared_ptr<LocalBinaries>> LocalBinaries::open(const BinarySearch& search) {
  std::shared_ptr<LocalBinaries> binaries(new LocalBinaries());
  for (const std::string& path : search.files) {
    if (is_folder(path)) return fail(Fault::kUsage, fmt::format("--binary: {} is a folder; use --debug-dir", path));
    INGLE_ASSIGN(const ElfFile file, in_context("--binary", ElfFile::open(path)));
    binaries->given_.push_back({path, file.facts()});
  }
  for (const std::string& folder : search.folders) {
    if (!is_folder(folder)) return fail(Fault::kUsage, fmt::format("--debug-dir: {} is no folder", in_quotes(folder)));
  }
  std::vector<std::string> layouts = {kSystemDebugFolder};
  if (const std::string home(environment_variable("HOME")); !home.empty()) layouts.push_back(home + "/.debug");
  binaries->folders_ = DebugFolders(search.folders, std::move(layouts));
  return binaries;
}

Result<Profile> LocalBinaries::symbolize(Profile profile) {
  INGLE_TRY(find_offsets(profile));
  // A given file is weighed even if it has nothing to name.
  INGLE_ASSIGN(const MappedBinaries binaries, find_all(profile.tree, given_.empty(), profile.warnings));
  return symbolized(std::move(profile), binaries);
}

Status LocalBinaries::find_offsets(Profile& profile) {
  for (const Given& given : given_) {
    for (uint32_t id = 1; id < profile.tree.size().mappings; ++id) {
      const MappingId mapping{id};
      if (!lacks_memory_map(profile.tree, mapping) || profile.tree.mapping(mapping).build_id != kEmptyString) continue;
      const std::vector<Given*> meant = meant_for(profile.tree, mapping);
      if (meant.empty() || meant[0] != &given) continue;
      INGLE_ASSIGN(const std::shared_ptr<const Binary> binary, open_given(given));
      if (!binary->is_fixed()) profile = with_file_offsets(std::move(profile), mapping, *binary);
      break;  // The mappings have new ids.
    }
  }
  return {};
}

// With the other files of its build.
Result<std::shared_ptr<const Binary>> LocalBinaries::open_given(const Given& given) {
  std::shared_ptr<const Binary> binary;
  if (!build_key(given.facts.build_id).empty()) {
    INGLE_ASSIGN(binary, by_build_id(given.facts.build_id, ""));
  }
  if (binary || (binary = cache_.find('/' + given.path))) return binary;
  INGLE_ASSIGN(binary, Binary::open(given.path));
  cache_.add('/' + given.path, binary);
  return binary;
}

Result<MappedBinaries> LocalBinaries::binaries_of(const CallTree& tree, std::vector<std::string>& warnings) {
  return find_all(tree, false, warnings);
}

Result<MappedBinaries> LocalBinaries::find_all(const CallTree& tree, bool only_bare,
                                               std::vector<std::string>& warnings) {
  note_mappings(tree);
  std::set<MappingId> wanted;
  for (uint32_t id = 1; id < tree.size().frames; ++id) {
    const Frame& frame = tree.frame(FrameId{id});
    if (only_bare ? is_bare(tree, frame) : frame.offset != 0) wanted.insert(frame.mapping);
  }
  MappedBinaries binaries(tree.size().mappings);
  for (const MappingId id : wanted) {
    const std::string build_id(tree.text(tree.mapping(id).build_id));
    const std::string file(tree.text(tree.mapping(id).file));
    std::shared_ptr<const Binary>& binary = binaries[at(id)];
    if (build_key(build_id).empty()) {
      INGLE_ASSIGN(binary, by_users_word(tree, id, warnings));
    } else {
      INGLE_ASSIGN(binary, by_build_id(build_id, file));
    }
    if (binary && !binary->problem().empty())
      warn(warnings, fmt::format("{} may lack lines and inlined frames: {}", printable(file), binary->problem()));
  }
  return binaries;
}

void LocalBinaries::note_mappings(const CallTree& tree) {
  for (Given& given : given_) {
    const std::string key = build_key(given.facts.build_id);
    for (uint32_t id = 1; id < tree.size().mappings; ++id) {
      const std::string_view file = tree.text(tree.mapping(MappingId{id}).file);
      const std::string_view build_id = tree.text(tree.mapping(MappingId{id}).build_id);
      if (build_key(build_id).empty()) continue;
      given.is_used |= build_key(build_id) == key;
      const Likeness likeness = is_named_like(given.path, file)                  ? kSameName
                                : may_be_program(file) == given.facts.is_program ? kSameKind
                                                                                 : kUnlike;
      if (likeness > given.rival.likeness) given.rival = {std::string(file), std::string(build_id), likeness};
    }
  }
}

Result<std::shared_ptr<const Binary>> LocalBinaries::by_build_id(const std::string& build_id,
                                                                 const std::string& recorded_path) {
  const std::string key = build_key(build_id);
  if (std::shared_ptr<const Binary> known = cache_.find(key)) return known;
  std::vector<ElfFile> files = files_of(build_id, recorded_path);
  if (files.empty()) return nullptr;
  Result<std::shared_ptr<const Binary>> binary =
      Binary::of(std::move(files), [this](const std::string& id) { return files_of(id, ""); });
  if (binary) cache_.add(key, *binary);
  for (const Given& given : given_) {
    if (!binary && build_key(given.facts.build_id) == key) return in_context(given.path, std::move(binary));
  }
  return binary.value_or(nullptr);
}

std::vector<ElfFile> LocalBinaries::files_of(const std::string& build_id, const std::string& recorded_path) {
  std::vector<std::string> near;
  for (const Given& given : given_) {
    if (build_key(given.facts.build_id) == build_key(build_id)) near.push_back(given.path);
  }
  if (!recorded_path.empty() && !recorded_path.starts_with('[')) near.push_back(recorded_path);
  std::vector<ElfFile> files;
  std::vector<std::string> further;
  for (const std::string& path : near) {
    for (ElfFile& file : open_matching({path}, build_id))
      add_linked_paths(path, files.emplace_back(std::move(file)), further);
  }
  if (is_complete(files)) return files;
  const std::vector<std::string> in_folders = folders_.paths_of(build_id);
  further.insert(further.end(), in_folders.begin(), in_folders.end());
  for (ElfFile& file : open_matching(further, build_id)) files.push_back(std::move(file));
  return files;
}

// Those with its name or else, for the profile's one program, the programs.
std::vector<LocalBinaries::Given*> LocalBinaries::meant_for(const CallTree& tree, MappingId mapping) {
  std::vector<Given*> named;
  std::vector<Given*> programs;
  for (Given& given : given_) {
    if (is_named_like(given.path, tree.text(tree.mapping(mapping).file))) named.push_back(&given);
    if (given.facts.is_program) programs.push_back(&given);
  }
  return !named.empty() || programs.empty() || !is_only_program(tree, mapping) ? named : programs;
}

Result<std::shared_ptr<const Binary>> LocalBinaries::by_users_word(const CallTree& tree, MappingId mapping,
                                                                   std::vector<std::string>& warnings) {
  const std::vector<Given*> meant = meant_for(tree, mapping);
  if (meant.empty()) return nullptr;
  const std::string_view file = tree.text(tree.mapping(mapping).file);
  const std::string what = file.empty() ? "its program" : printable(file);
  const Given& first = *meant[0];
  for (Given* given : meant) {
    given->is_used = true;
    if (given->path == first.path || (given->facts.build_id == first.facts.build_id && !first.facts.build_id.empty()))
      continue;
    return fail(Fault::kUsage, fmt::format("the profile has no build id for {}, so it may be {} or {}; give only one, "
                                           "and to `diff` the other as --base-binary",
                                           what, first.path, given->path));
  }
  INGLE_ASSIGN(std::shared_ptr<const Binary> binary, open_given(first));
  if (const std::string reason = misfit(tree, mapping, *binary); !reason.empty())
    return fail(Fault::kUsage, fmt::format("--binary: {} does not fit the profile: {}", first.path, reason));
  warn(warnings, fmt::format("the profile has no build id for {}, so {} is taken on your word; another build would "
                             "give wrong names and lines",
                             what, first.path));
  return binary;
}

Failure LocalBinaries::refusal(const Given& given) {
  if (given.rival.likeness == kNoRival) {
    return fail(Fault::kUsage, fmt::format("--binary: the profile has no build ids, and no addresses in a file that is "
                                           "named like {}",
                                           given.path));
  }
  const std::string own = given.facts.build_id.empty() ? "no build id" : "the build id " + given.facts.build_id;
  return fail(
      Fault::kUsage,
      fmt::format("--binary: {} has {}, but the profile's {} has {}; give the build that was profiled", given.path, own,
                  given.rival.file.empty() ? "binary" : printable(given.rival.file), printable(given.rival.build_id)));
}

Status LocalBinaries::check_all_used() const {
  for (const Given& given : given_) {
    if (!given.is_used) return refusal(given);
  }
  return {};
}

Status LocalBinaries::check_none_wrong() const {
  for (const Given& given : given_) {
    if (!given.is_used && given.rival.likeness == kSameName) return refusal(given);
  }
  return {};
}

}  // namespace ingle::native
