#include "native/segments.h"

#include <gelf.h>

#include <algorithm>
#include <bit>

namespace ingle::native {
namespace {

// objcopy --only-keep-debug empties the segments and forgets their offsets. Linkers put each at the first offset after
// the one before that agrees with its address, modulo its alignment. How much of a writable segment was in the file is
// lost, so none after such a one is placed.
void restore_offsets(std::vector<GElf_Phdr>& segments) {
  uint64_t end = 0;
  size_t placed = 0;
  for (; placed < segments.size() && (placed == 0 || (segments[placed - 1].p_flags & PF_W) == 0); ++placed) {
    GElf_Phdr& segment = segments[placed];
    const uint64_t mask = std::has_single_bit(segment.p_align) ? segment.p_align - 1 : 0;
    segment.p_offset = end + ((segment.p_vaddr - end) & mask);
    segment.p_filesz = segment.p_memsz;
    end = segment.p_offset + segment.p_filesz;
  }
  segments.resize(placed);
}

}  // namespace

std::vector<Segment> code_segments(const ElfFile& file) {
  constexpr int kMostSegments = 1024;
  std::vector<GElf_Phdr> loaded;
  GElf_Phdr header;
  for (int i = 0; i < kMostSegments && gelf_getphdr(file.elf(), i, &header) != nullptr; ++i) {
    if (header.p_type == PT_LOAD) loaded.push_back(header);
  }
  const auto is_emptied = [](const GElf_Phdr& segment) {
    return (segment.p_flags & PF_X) != 0 && segment.p_filesz < segment.p_memsz;
  };
  if (!file.facts().has_code && std::any_of(loaded.begin(), loaded.end(), is_emptied)) restore_offsets(loaded);

  std::vector<Segment> segments;
  for (const GElf_Phdr& segment : loaded) {
    if ((segment.p_flags & PF_X) != 0) segments.push_back({segment.p_offset, segment.p_vaddr, segment.p_filesz});
  }
  return segments;
}

}  // namespace ingle::native
