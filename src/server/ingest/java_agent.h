// The JFR recordings that Java agents send.
#pragma once

#include <string_view>

#include "server/ingest/delivery.h"

namespace ingle {

// Either may be compressed.
struct JfrParts {
  std::string_view recording;
  std::string_view labels;  // Pyroscope's. May be empty.
};

// Adds one profile for each of CPU, wall time, memory, monitors (mutex) and parked threads (block) that the recording
// has, and one named "jfr" of its other events. `upload` brings the labels, and may bring the timing and the requests.
// `cpu_period` holds if the recording does not state its own.
Status add_jfr(Delivery& delivery, Upload upload, const JfrParts& parts, StatedTimes stated, Nanos cpu_period);

}  // namespace ingle
