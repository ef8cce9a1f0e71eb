#include "cli/binaries.h"

#include <fmt/core.h>

#include <set>

#include "base/text.h"
#include "cli/terminal.h"

namespace ingle {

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
    const std::string build = printable(tree.text(mapping.build_id));
    const std::string note = fmt::format("frames in {}{} have no names; give a copy that has symbols with --binary{}",
                                         printable(file), build.empty() ? "" : " (build id " + build + ')',
                                         is_stored && !build.empty() ? ", or `ingle binary upload` it" : "");
    if (noted.insert(note).second) print_note(note);
  }
}

}  // namespace ingle
