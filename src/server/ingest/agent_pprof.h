// pprof as Pyroscope's agents send it, with the faults of their older releases.
#pragma once

#include <memory>
#include <set>
#include <string>
#include <string_view>

#include "base/input.h"
#include "server/ingest/delivery.h"

namespace ingle {

// Fills in the profile, the stacks and the hash of `upload`. `content` is the whole of `sent`.
Status read_agent_pprof(const std::shared_ptr<Input>& sent, std::string_view content, Delivery& delivery,
                        Upload& upload);

// Old Go agents send a cumulative profile with the one before it. Returns the growth of the `cumulative` types, and the
// others as they are now. Either file may be compressed.
Result<Profile> read_pprof_growth(std::string_view earlier, std::string_view later,
                                  const std::set<std::string>& cumulative, const Limits& limits);

}  // namespace ingle
