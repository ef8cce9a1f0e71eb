// Files of one program share most of their stacks. A digest of each sample's content, which any thread can compute,
// lets whoever adds them up walk only the stacks that are new.
#pragma once

#include <vector>

#include "base/digest128.h"
#include "formats/pprof_message.h"

namespace ingle::pprof {

struct DigestedMessage {
  explicit DigestedMessage(Message parsed);

  Message message;
  std::vector<Digest128> locations;
  std::vector<Digest128> samples;
};

}  // namespace ingle::pprof
