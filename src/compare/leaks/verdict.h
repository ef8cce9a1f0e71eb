// Whether a site leaks, by all the lives of its service together.
#pragma once

#include <optional>

#include "compare/leaks/lives.h"

namespace ingle::leaks {

struct Verdict {
  Site site = 0;
  std::vector<const Record*> records;  // Of the lives in which it leaks. The first shows it best.
  double rate = 0;
  double whole = 0;        // What those lives usually held.
  bool is_proven = false;  // Otherwise it could yet turn out to be traffic, or a slow cache.
};

// At most one for each function: its own, or that of one stack in it, whichever has the better evidence.
std::vector<Verdict> judge_sites(const Census& census, const Holders& holders);

// The lives that ran for long enough to show that leak, and did not.
std::vector<const Life*> lives_without(const Verdict& verdict, const Census& census, const Holders& holders);

}  // namespace ingle::leaks
