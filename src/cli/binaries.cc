#include "cli/binaries.h"

#include <fmt/core.h>

#include <set>

#include "base/text.h"
#include "cli/terminal.h"

namespace ingle {
namespace {

std::string unnamed_text(const std::string& file, const std::string& build_id, bool is_stored) {
  if (build_id.empty()) {
    return fmt::format(
        "frames in {} have no names, since the profile has no build id to find it by; name it with "
        "--binary, or give perf record --buildid-mmap",
        file);
  }
  return fmt::format("frames in {} (build id {}) have no names; give a copy that has symbols with --binary{}", file,
                     build_id, is_stored ? ", or `ingle binary upload` it" : "");
}

}  // namespace

void add_binary_flags(Flags& flags, native::BinarySearch& search) {
  flags.push_back({"--binary", "FILE", "Name native frames from this program, library or debug file", &search.files});
  flags.push_back({"--debug-dir", "DIR", "Look here for binaries, by their build id", &search.folders});
}

void note_missing_binaries(const Profile& profile, bool is_stored) {
  constexpr size_t kOneInSoManyStacks = 10;
  static std::set<std::string> noted;  // A comparison reads many profiles of the same binaries.
  const CallTree& tree = profile.tree;
  if (tree.size().mappings == 1) return;
  std::vector<size_t> counts(tree.size().mappings);
  for (const Sample& sample : profile.samples) {
    const Frame& leaf = tree.frame_of(sample.node);
    if (native::is_bare(tree, leaf)) ++counts[at(leaf.mapping)];
  }
  for (uint32_t id = 1; id < counts.size(); ++id) {
    const Mapping& mapping = tree.mapping(MappingId{id});
    const std::string_view file = tree.text(mapping.file);
    const bool is_file = !file.empty() && !file.starts_with('[') && !file.starts_with("//") && !file.ends_with(".map");
    if (!is_file || counts[id] * kOneInSoManyStacks <= profile.samples.size()) continue;
    const std::string note = unnamed_text(printable(file), printable(tree.text(mapping.build_id)), is_stored);
    if (noted.insert(note).second) print_note(note);
  }
}

}  // namespace ingle
