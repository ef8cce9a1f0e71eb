// Without call chains `perf script` prints addresses as the process saw them, and no memory map. Where a binary was
// loaded then follows from the frames that have names.
#pragma once

#include <vector>

#include "native/binary.h"
#include "profile/call_tree.h"

namespace ingle::native {

// Whether the offsets of the mapping's frames are addresses in a process.
bool lacks_memory_map(const CallTree& tree, MappingId mapping);

// What processes added to the binary's addresses: those biases that some frame fits better than any other.
std::vector<uint64_t> load_biases(const CallTree& tree, MappingId mapping, const Binary& binary);

}  // namespace ingle::native
