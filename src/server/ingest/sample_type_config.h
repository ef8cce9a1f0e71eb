#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace ingle {

// What an agent says of the sample types of its pprof.
struct SampleTypeConfig {
  std::vector<std::string> display_names;  // Only these tell its mutex profile from its block profile.
  std::set<std::string> gauges;            // These two hold pprof's names.
  std::set<std::string> cumulative;
};

// Reads the JSON part that Pyroscope's agents send beside a profile. Empty text says nothing.
Result<SampleTypeConfig> parse_sample_type_config(std::string_view json);

}  // namespace ingle
