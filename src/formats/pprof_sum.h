// Adds up many pprof files.
#pragma once

#include <memory>

#include "base/result.h"
#include "formats/pprof_digest.h"
#include "profile/profile.h"

namespace ingle::pprof {

// Gives the same result as ProfileBuilder::add() of each message's profile.
class Sum {
 public:
  Sum();
  ~Sum();

  Status add(const DigestedMessage& digested);
  Profile finish() &&;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace ingle::pprof
