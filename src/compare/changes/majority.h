// Whether most processes bear a suspect out. The replicate is the process, and not the profile.
#pragma once

#include "compare/changes/witnesses.h"

namespace ingle::changes {

enum class Ruling {
  kRejected,
  kConfirmed,
  kApartFromRollout,  // Confirmed, but the two builds are alike side by side.
};

Ruling rule_on(const Suspect& suspect, const std::vector<Testimony>& testimonies, const ServiceFacts& facts,
               const std::vector<Rollout>& rollouts);

}  // namespace ingle::changes
