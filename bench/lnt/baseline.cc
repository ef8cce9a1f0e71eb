#include "baseline.h"

#include <bzlib.h>

#include <array>

#include "base/cursor.h"
#include "lnt/limits.h"

namespace ingle::bench {

Result<Baseline> Baseline::of(std::string_view blob) {
  constexpr size_t kFirstStream = 3;
  constexpr size_t kTextPool = 6;
  Cursor table(blob);
  table.varint();
  std::array<std::pair<uint64_t, uint64_t>, 8> sections;
  for (size_t i = 0; i < sections.size(); ++i) {
    sections[i] = {table.varint(), table.varint()};
    if (i == kTextPool) table.bytes(1);  // The empty name of an external pool.
  }
  Baseline baseline;
  for (size_t i = kFirstStream; i <= kTextPool; ++i) {
    Cursor bodies = table;
    bodies.bytes(sections[i].first);
    baseline.streams_.push_back(bodies.bytes(sections[i].second));
  }
  baseline.room_.resize(lnt::ReadOptions().max_expanded_bytes);
  return baseline;
}

Result<uint64_t> Baseline::expand() {
  uint64_t bytes = 0;
  for (const std::string_view stream : streams_) {
    auto size = static_cast<unsigned>(room_.size());
    if (BZ2_bzBuffToBuffDecompress(room_.data(), &size, const_cast<char*>(stream.data()),
                                   static_cast<unsigned>(stream.size()), 0, 0) != BZ_OK)
      return fail(Fault::kBadInput, "libbz2 cannot expand the blob");
    bytes += size;
  }
  return bytes;
}

}  // namespace ingle::bench
