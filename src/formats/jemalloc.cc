#include "formats/jemalloc.h"

#include "formats/legacy/text.h"

namespace ingle {

bool looks_like_jemalloc(std::string_view start) { return legacy::opening_of(start).family == &legacy::kJemalloc; }

// Its memory map and raw symbols are those of legacy pprof, so it is read as one more family of that text.
Result<Profile> read_jemalloc(Input& input, const Limits& limits) {
  legacy::Draft draft(limits);
  INGLE_TRY(legacy::read_text(input, draft));
  return std::move(draft).finish();
}

}  // namespace ingle
