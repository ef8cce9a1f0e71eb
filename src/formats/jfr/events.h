// What the events of a chunk are worth.
#pragma once

#include "formats/jfr/sampling.h"
#include "formats/jfr/stacks.h"
#include "formats/jfr/tally.h"

namespace ingle::jfr {

// Adds every event that can have a stack to the tally of its class. Other events, which include the process's
// environment and system properties, are never decoded.
Status tally_events(Chunk& chunk, const Sampling& sampling, Stacks& stacks, const Limits& limits, Tallies& tallies);

}  // namespace ingle::jfr
