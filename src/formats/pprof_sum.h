// Adds up many pprof files. Those of one program share most of their stacks, so each sample gets a digest of its
// content, which any thread can compute, and the thread that adds up walks only the stacks that it has not met.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "base/result.h"
#include "formats/pprof_message.h"
#include "profile/profile.h"

namespace ingle::pprof {

// XXH3-128. It stands for the content: among 2^32 items, two share one with a chance of 2^-65.
struct Digest {
  uint64_t low = 0;
  uint64_t high = 0;

  bool operator==(const Digest&) const = default;
};

struct DigestedMessage {
  explicit DigestedMessage(Message parsed);

  Message message;
  std::vector<Digest> locations;
  std::vector<Digest> samples;  // Of the stack and the labels.
};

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
