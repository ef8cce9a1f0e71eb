// Adds up several builds of a program so that code which is the same in them is not split by its spelling.
#pragma once

#include <string>
#include <vector>

#include "compare/match.h"
#include "profile/profile.h"

namespace ingle {

struct Build {
  std::string name;
  std::string program;  // Builds of one program are matched. The last of them gives the spelling.
};

struct MatchedBuilds {
  Profile profile;
  std::vector<Match> matches;  // From an earlier build to the last.
};

struct BuildLabels {
  std::vector<Build> builds;
  std::vector<uint32_t> build_of_labels;  // By LabelSetId. One past the last stands for none.
  std::vector<std::string> dropped_keys;  // The labels that only served to tell the builds, and are summed away.
};

// Only sure matches are used, and of the frames that one build lacks, only wrappers are taken out. Every value stays.
MatchedBuilds match_builds(Profile profile, size_t column, const BuildLabels& labels);

}  // namespace ingle
