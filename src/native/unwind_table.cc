// .eh_frame_hdr has a sorted table of the records in .eh_frame, each of which covers one function.
#include "native/symbol_table.h"
#include "native/words.h"

namespace ingle::native {
namespace {

// Version 1, and the encodings that linkers write: 4 bytes for each number, and entries relative to the header.
constexpr uint64_t kUsualHeader = 0x3b031b01;
constexpr uint64_t kHeaderBytes = 12;
constexpr uint64_t kEntryBytes = 8;

}  // namespace

std::vector<Symbol> unwound_functions(const ElfFile& file) {
  const Section* header = file.section(".eh_frame_hdr");
  const Section* frames = file.section(".eh_frame");
  if (header == nullptr || frames == nullptr) return {};
  const std::string_view table = file.bytes_of(*header);
  const std::string_view records = file.bytes_of(*frames);
  if (word_at(table, 0) != kUsualHeader) return {};

  std::vector<Symbol> functions;
  for (uint64_t at = kHeaderBytes; at + kEntryBytes <= table.size(); at += kEntryBytes) {
    const uint64_t start = header->address + sign_extended(word_at(table, at), 32);
    // A record has its length, a link, and then where its function starts, and its size.
    const uint64_t field = header->address + sign_extended(word_at(table, at + 4), 32) + 8;
    const uint64_t own_start = field + sign_extended(word_at(records, field - frames->address), 32);
    const uint64_t size = word_at(records, field - frames->address + 4);
    if (own_start == start && size != 0 && (functions.empty() || start > functions.back().address))
      functions.push_back({"", start, size});
  }
  return functions;
}

}  // namespace ingle::native
