// The delta done the plain way: parse, subtract in a map with exact keys, serialize. It is the measure of the fast
// one in src/delta, with which it shares only the types and thresholds of delta.h.
#pragma once

#include <memory>
#include <string_view>

#include "base/result.h"
#include "delta/delta.h"

namespace ingle {

class ReferenceDelta {
 public:
  explicit ReferenceDelta(delta::Options options = {});
  ReferenceDelta(ReferenceDelta&&) noexcept;
  ReferenceDelta& operator=(ReferenceDelta&&) noexcept;
  ~ReferenceDelta();

  // As delta::Stream::next(). The step's profile is valid until the next call.
  Result<delta::Step> next(std::string_view uncompressed_pprof, bool restarted = false);

 private:
  class State;
  std::unique_ptr<State> state_;
};

// Succeeds if two uncompressed pprof files have the same samples, mappings and metadata, whatever their ids, order
// and encoding. The failure says what differs first.
Status check_same_content(std::string_view left, std::string_view right);

}  // namespace ingle
