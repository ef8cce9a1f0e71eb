#include "formats/legacy_pprof.h"

#include "formats/legacy/cpu.h"
#include "formats/legacy/text.h"

namespace ingle {
namespace {

// Raw symbols are followed by text or, after this line, by a binary CPU profile.
constexpr std::string_view kCpuMarker = "\n--- profile\n";

Status read_with_symbols(std::string_view bytes, const Limits& limits, legacy::Draft& draft) {
  const size_t marker = bytes.find(kCpuMarker);
  INGLE_ASSIGN(Input text, Input::of_bytes(bytes.substr(0, marker), limits));
  if (marker == std::string_view::npos) return legacy::read_text(text, draft);
  INGLE_TRY(legacy::read_symbols(text, draft));
  return legacy::read_cpu(bytes.substr(marker + kCpuMarker.size()), limits, draft);
}

Status read_into(Input& input, const Limits& limits, legacy::Draft& draft) {
  const bool is_cpu = legacy::looks_like_cpu(input.start());
  if (!is_cpu && legacy::opening_of(input.start()).family != nullptr) return legacy::read_text(input, draft);
  INGLE_ASSIGN(const std::string_view bytes, input.whole());
  return is_cpu ? legacy::read_cpu(bytes, limits, draft) : read_with_symbols(bytes, limits, draft);
}

}  // namespace

bool looks_like_legacy_pprof(std::string_view start) {
  if (legacy::looks_like_cpu(start)) return true;
  const legacy::Opening opening = legacy::opening_of(start);
  return opening.family != nullptr ? opening.family != &legacy::kJemalloc : opening.raw_symbols;
}

Result<Profile> read_legacy_pprof(Input& input, const Limits& limits) {
  legacy::Draft draft(limits);
  INGLE_TRY(read_into(input, limits, draft));
  return std::move(draft).finish();
}

}  // namespace ingle
