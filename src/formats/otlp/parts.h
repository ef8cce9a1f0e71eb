// A message as profiles of our own kind. Its sample types that pprof would have in one profile are joined into one, and
// the samples of several services are parted.
#pragma once

#include <functional>
#include <vector>

#include "base/limits.h"
#include "formats/otlp/message.h"
#include "profile/profile.h"
#include "profile/series.h"

namespace ingle::otlp {

struct Part {
  Labels labels;                 // Of the process. There is no service_name if nothing names the service.
  Profile profile;               // As in a LazyProfile: its samples have only their labels, and may repeat.
  std::vector<uint32_t> stacks;  // For each sample, its index in the dictionary.
  size_t first_record = 0;       // The same for the parts that share their records.
  size_t record_count = 0;       // How many it is made from.
};

// What may still be read. A small message can name one long stack or string many times over.
struct Budget {
  explicit Budget(const Limits& limits) : frames(limits.max_profile_frames), text_bytes(limits.max_profile_bytes) {}

  uint64_t frames;
  uint64_t text_bytes;
};

struct PartReceiver {
  std::function<void(Part)> take;
  std::function<void(std::string_view service, const Error&)> refuse;  // One record. The others are still read.
};

void read_parts(const Message& message, const Limits& limits, Budget& budget, const PartReceiver& receiver);

}  // namespace ingle::otlp
