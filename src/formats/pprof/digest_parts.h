// The digests that those of locations and samples are made from.
#pragma once

#define XXH_INLINE_ALL  // Most of what is hashed is short, and of a known length.
#include <xxhash.h>

#include <algorithm>
#include <vector>

#include "base/digest_chain.h"
#include "formats/pprof/convert.h"

namespace ingle::pprof {

inline Digest128 digest_of(const void* bytes, size_t size) {
  const XXH128_hash_t hash = XXH3_128bits(bytes, size);
  return {hash.low64, hash.high64};
}

template <class... Parts>
[[gnu::flatten]] Digest128 digest_of_parts(const Parts&... parts) {
  const Digest128 all[] = {parts...};
  return digest_of(all, sizeof all);
}

// Two numbers as one part.
template <class A, class B>
Digest128 numbers(A a, B b) {
  return {static_cast<uint64_t>(a), static_cast<uint64_t>(b)};
}

template <class Item, class Hash>
std::vector<Digest128> digest_each(const std::vector<Item>& items, Hash hash) {
  std::vector<Digest128> digests(items.size());
  std::transform(items.begin(), items.end(), digests.begin(), hash);
  return digests;
}

// By index in the message.
struct TableDigests {
  explicit TableDigests(const Message& message);

  std::vector<Digest128> strings;
  std::vector<Digest128> mappings;
  std::vector<Digest128> functions;
};

// The digest of a place of LazyStacks is kEmptyList with each of its lines. Its address counts only where a function is
// not named, or it has no lines.
inline Digest128 with_line(const Digest128& digest, const Line& line, const TableDigests& tables) {
  return chained(digest, digest_of_parts(tables.functions[line.function], numbers(line.line, line.column)));
}

inline Digest128 with_address(const Digest128& digest, const Message& message, const Location& location,
                              const TableDigests& tables) {
  return digest_of_parts(digest, location.mapping == kNone ? Digest128() : tables.mappings[location.mapping],
                         numbers(offset_of(message, location), location.folded));
}

inline bool is_named(const Message& message, const Function& function) {
  return !message.strings[function.name].empty() || !message.strings[function.system_name].empty();
}

}  // namespace ingle::pprof
