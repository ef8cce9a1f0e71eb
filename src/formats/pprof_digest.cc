#include "formats/pprof_digest.h"

#define XXH_INLINE_ALL  // Most of what is hashed is short, and of a known length.
#include <xxhash.h>

#include <algorithm>
#include <bit>

#include "formats/pprof_convert.h"

namespace ingle::pprof {
namespace {

using Digest = Digest128;

Digest digest_of(const void* bytes, size_t size) {
  const XXH128_hash_t hash = XXH3_128bits(bytes, size);
  return {hash.low64, hash.high64};
}

Digest digest_of(std::initializer_list<Digest> parts) {
  return digest_of(parts.begin(), sizeof(Digest) * parts.size());
}

template <class A, class B>
Digest numbers(A a, B b) {
  return {static_cast<uint64_t>(a), static_cast<uint64_t>(b)};
}

// Extends the digest of a list by that of an item. For a given item it is one to one, and so for a given list, so two
// lists share a digest only as often as random numbers would.
Digest chained(Digest list, const Digest& item) {
  const uint64_t low = (list.low ^ item.low) * 0x9E3779B97F4A7C15;
  const uint64_t high = (list.high ^ item.high) * 0xD6E8FEB86659FD93;
  return {std::rotl(high, 32) + low, std::rotl(low, 29)};
}

template <class Item, class Hash>
std::vector<Digest> digest_each(const std::vector<Item>& items, Hash hash) {
  std::vector<Digest> digests(items.size());
  std::transform(items.begin(), items.end(), digests.begin(), hash);
  return digests;
}

// Room for the parts of one digest at a time.
class Parts {
 public:
  Digest* start(size_t count) {
    if (parts_.size() < count) parts_.resize(count);
    count_ = count;
    return parts_.data();
  }

  Digest digest() const { return digest_of(parts_.data(), sizeof(Digest) * count_); }

 private:
  std::vector<Digest> parts_;
  size_t count_ = 0;
};

bool has_symbols(const Message& message, const Location& location) {
  const auto lines = message.lines_of(location);
  return !lines.empty() && std::all_of(lines.begin(), lines.end(), [&](const Line& line) {
    const Function& function = message.functions[line.function];
    return !message.strings[function.name].empty() || !message.strings[function.system_name].empty();
  });
}

std::vector<Digest> digest_locations(const Message& message, const std::vector<Digest>& strings, bool with_addresses) {
  const std::vector<Digest> mappings = digest_each(message.mappings, [&](const Mapping& m) {
    return digest_of({strings[m.file], strings[m.build_id], numbers(m.offset, m.limit - m.start),
                      numbers(m.has_functions, m.has_filenames), numbers(m.has_line_numbers, m.has_inline_frames)});
  });
  const std::vector<Digest> functions = digest_each(message.functions, [&](const Function& f) {
    return digest_of({strings[f.name], strings[f.system_name], strings[f.file], numbers(f.start_line, 0)});
  });
  Parts parts;
  return digest_each(message.locations, [&](const Location& location) {
    Digest* part = parts.start(2 + 2 * location.lines.size);
    const bool by_address = with_addresses || !has_symbols(message, location);
    *part++ = location.mapping == kNone || !by_address ? Digest() : mappings[location.mapping];
    *part++ = by_address ? numbers(offset_of(message, location), location.folded) : Digest();
    for (const Line& line : message.lines_of(location)) {
      *part++ = functions[line.function];
      *part++ = numbers(line.line, line.column);
    }
    return parts.digest();
  });
}

}  // namespace

DigestedMessage::DigestedMessage(Message parsed, Identity identity) : message(std::move(parsed)) {
  const std::vector<Digest> strings =
      digest_each(message.strings, [](std::string_view text) { return digest_of(text.data(), text.size()); });
  locations = digest_locations(message, strings, identity == Identity::kWhole);
  Parts parts;
  samples = digest_each(message.samples, [&](const Sample& sample) {
    const auto labels = identity == Identity::kWhole ? message.labels_of(sample) : std::span<const Label>();
    Digest stack = numbers(sample.stack.size, labels.size());
    for (const Index location : message.stack_of(sample)) stack = chained(stack, locations[location]);
    if (labels.empty()) return stack;
    Digest* part = parts.start(1 + 4 * labels.size());
    *part++ = stack;
    for (const Label& label : labels) {
      for (const Index text : {label.key, label.text, label.unit}) *part++ = strings[text];
      *part++ = numbers(label.number, 0);
    }
    return parts.digest();
  });
}

}  // namespace ingle::pprof
