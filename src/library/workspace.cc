#include "library/workspace.h"

#include <algorithm>
#include <string>

namespace ingle::library {
namespace {

Failure too_large(uint64_t max_bytes) {
  return fail(Fault::kTooLarge, "the profile is over the limit of " + std::to_string(max_bytes) + " bytes");
}

Failure damaged(size_t member) {
  return fail(Fault::kBadInput,
              "at byte " + std::to_string(member) + ": the gzip member that starts here is damaged or cut off");
}

}  // namespace

Result<std::string_view> Workspace::expand(std::string_view input, uint64_t max_bytes) {
  using Expansion = GzipCodec::Expansion;
  if (!input.starts_with(kGzipMagic)) {
    if (input.size() > max_bytes) return too_large(max_bytes);
    return input;
  }
  Expansion result = gzip.expand(input, likely_expanded_size(input, max_bytes), max_bytes);
  while (result.end == Expansion::kNeedsRoom && gzip.room_to_expand() < max_bytes) {
    result = gzip.expand(input, std::min<uint64_t>(2 * (gzip.room_to_expand() + input.size()), max_bytes), max_bytes);
  }
  if (result.end == Expansion::kDone) return result.bytes;
  if (result.end == Expansion::kDamaged) return damaged(result.member);
  gzip = {};  // One bomb must not leave a buffer of the limit's size in the caller's process for good.
  return too_large(max_bytes);
}

bool Workspace::is_in_last_delta(const void* address) const {
  return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(last_delta.data()) < last_delta.size();
}

}  // namespace ingle::library
