// The forms of bare counts that only /ingest takes. They have no signs of their own, so the request names them.
#pragma once

#include <string_view>

#include "base/limits.h"
#include "profile/profile.h"

namespace ingle {

enum class CountForm {
  kLines,   // One stack on each line, which counts 1.
  kFolded,  // The same and a count, after the last space. Unlike the format of that name, it guesses at nothing.
  kTrie,    // The binary forms of Pyroscope's first agents: a trie of the stacks' text, and a tree of their frames.
  kTree,
};

// Whether the sampler of this name writes a function, its file and its line as one text.
bool spells_places(std::string_view spy_name);

// The profile has one column. Frames are taken apart if the sampler spells_places().
Result<Profile> read_stack_counts(std::string_view content, CountForm form, std::string_view spy_name,
                                  const Limits& limits);

}  // namespace ingle
