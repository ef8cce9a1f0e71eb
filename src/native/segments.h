#pragma once

#include <cstdint>
#include <vector>

#include "native/elf_file.h"

namespace ingle::native {

// A part of a binary that is loaded to be run.
struct Segment {
  uint64_t offset = 0;  // In the file that was loaded, also if this is read from its debug file.
  uint64_t address = 0;
  uint64_t size = 0;
};

std::vector<Segment> code_segments(const ElfFile& file);

}  // namespace ingle::native
