// When the parts of two pprof files are the same thing. Identities are exact: nothing here is hashed.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "formats/pprof_message.h"

namespace ingle {

struct SampleIdentity {
  std::vector<uint64_t> stack;      // Location numbers from one Identities.
  std::vector<std::string> labels;  // Sorted.

  std::strong_ordering operator<=>(const SampleIdentity& other) const;
  bool operator==(const SampleIdentity& other) const = default;
};

// Gives equal locations the same number in every file, so that a stack need not spell its frames out.
class Identities {
 public:
  std::vector<SampleIdentity> of_samples(const pprof::Message& message);

  // Forgets the other locations. Their numbers are not used again.
  void keep_only(const std::set<uint64_t>& locations);

 private:
  std::map<std::string, uint64_t> locations_;
  uint64_t next_number_ = 0;
};

// Equal for profiles with the same sample types in the same order, and the same period and period type.
std::string shape_of(const pprof::Message& message);

}  // namespace ingle
