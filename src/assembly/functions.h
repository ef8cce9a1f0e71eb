// The functions of one profile, and of two profiles against each other.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "assembly/code_comparison.h"

namespace ingle::assembly {

// A profile from a file or a store, whose instructions are read only when they are needed.
struct ProfileReader {
  std::shared_ptr<const lnt::Index> index;
  std::function<Result<lnt::Code>(size_t function)> code;  // By its position in index->functions.
};

struct FunctionCost {
  uint32_t function = 0;
  Cost cost;
};

// Hottest first, and then by name.
std::vector<FunctionCost> rank_functions(const lnt::Index& index, std::string_view counter);

Result<Disassembly> read_function(const ProfileReader& profile, uint32_t function, std::string_view counter);

struct FunctionMatch {
  enum Kind : uint8_t {
    kAlone,
    kSame,
    kRespelt,  // But for a version, a compiler's suffix, a hash or a closure's number.
    kRenamed,  // It has other parameters, or another name and much the same code.
  };

  Pair at;  // kNone on a side that lacks it.
  Kind kind = kAlone;
};

// Empty for kAlone.
std::string_view name_of(FunctionMatch::Kind kind);

// Has every function of either side once. Instructions are read only to find renames, and where they cannot be read
// none is found. Swapping the sides mirrors the result.
std::vector<FunctionMatch> match_functions(const Both<ProfileReader>& profiles);

struct FunctionChange {
  FunctionMatch match;
  Both<Cost> costs;
  double delta = 0;
};

struct ProfileComparison {
  Both<ProfileReader> profiles;
  std::string counter;
  Values values = Values::kCount;         // Shares take the place of counts that are unknown.
  std::vector<FunctionChange> functions;  // The largest change first.

  // The target's, if it has the function.
  const std::string& name_at(const Pair& at) const;

  // The first that both sides have, or else the first, or null.
  const FunctionChange* most_changed() const;

  Result<CodeComparison> code_at(const Pair& at) const;
};

ProfileComparison compare_profiles(Both<ProfileReader> profiles, std::string counter, Values values);

}  // namespace ingle::assembly
