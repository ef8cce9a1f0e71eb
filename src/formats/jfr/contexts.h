// The labels that Pyroscope's Java agent sends beside a recording, whose events refer to them by number.
#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <utility>
#include <vector>

#include "base/result.h"
#include "profile/profile.h"

namespace ingle::jfr {

// What an event says of the work that it is part of. Zero is nothing.
struct ContextIds {
  uint64_t context = 0;
  uint64_t span = 0;
  uint64_t root_span = 0;
  uint64_t span_name = 0;  // A string's id.
  uint64_t trace_high = 0;
  uint64_t trace_low = 0;

  bool operator==(const ContextIds&) const = default;
};

class Contexts {
 public:
  // Reads the agent's LabelsSnapshot message, which must outlive the result.
  static Result<Contexts> parse(std::string_view message);

  // What an unknown id stands for is left out.
  void append_labels(const ContextIds& ids, LabelSet& labels) const;

 private:
  std::string_view text(uint64_t id) const;

  std::map<uint64_t, std::vector<std::pair<uint64_t, uint64_t>>> contexts_;  // The ids of keys and values.
  std::map<uint64_t, std::string_view> strings_;
};

}  // namespace ingle::jfr
