// Adds up what was read from several sources, and keeps their warnings apart.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/input.h"
#include "base/limits.h"
#include "base/result.h"
#include "formats/pprof_sum.h"
#include "profile/profile_builder.h"

namespace ingle {

// One source, taken as far towards the sum as is possible on a thread of its own.
class Addend {
 public:
  using Reader = Result<Profile> (*)(Input& input, const Limits& limits);

  // `reader` is for all formats but pprof.
  static Result<Addend> read(Input input, const Limits& limits, Reader reader);

 private:
  friend class SourceSum;

  struct Pprof {
    Input input;  // Holds the message's strings.
    pprof::DigestedMessage digested;
  };

  template <class Content>
  Addend(std::in_place_t /*tag*/, Content content) : content_(std::move(content)) {}

  std::variant<Pprof, Profile> content_;
};

class SourceSum {
 public:
  // A failure names the source.
  Status add(const std::string& name, Addend addend);
  Profile finish() &&;

 private:
  struct Warning {
    std::string text;
    std::string first_source;
    uint64_t more_sources = 0;
  };

  Status add_profile(const std::string& name, Profile profile);
  void note(const std::string& name, const std::vector<std::string>& warnings);

  pprof::Sum leading_pprof_;  // Until a source in another format comes. It then moves into mixed_.
  std::optional<ProfileBuilder> mixed_;
  std::vector<Warning> warnings_;
  uint64_t warnings_left_out_ = 0;
};

}  // namespace ingle
