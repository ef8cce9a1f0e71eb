#pragma once

#include <string>

#include "formats/pprof_message.h"

namespace ingle::testing {

struct OtlpOptions {
  enum Shape { kTotals, kTimestamps, kValuesWithTimestamps };

  std::string service = "shop";  // Empty for a resource with no attributes.
  int release = 10;              // After "1.".
  bool packed = true;
  Shape shape = kTotals;  // kTimestamps writes one for each unit of a value.
};

// One profile for each sample type. The label span_id, of 8 bytes, becomes a link.
std::string write_otlp(const pprof::Message& message, const OtlpOptions& options = {});

}  // namespace ingle::testing
