#include "server/http/body.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <memory>

#include "base/limits.h"

namespace ingle {
namespace {

constexpr uint64_t kLeastCapacity = uint64_t{128} << 10;
constexpr size_t kLeastDiscarded = kMiB / 2;  // Smaller blocks are soon used again.
constexpr size_t kBytesMovedAtOnce = 4 * kMiB;

// The least of `most`, its half, its quarter... that holds `size`. So the last step is from half of `most`, and the two
// blocks never take twice its addresses, which `ulimit -v` counts.
uint64_t capacity_for(uint64_t size, uint64_t most) {
  uint64_t capacity = std::max(size, most);
  while (capacity / 2 >= std::max(size, kLeastCapacity)) capacity /= 2;
  return capacity;
}

// Hands the pages that lie wholly within these bytes back to the system. What they held is lost.
void discard(void* start, size_t size) {
  static const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  if (size >= kLeastDiscarded && std::align(page, page, start, size) != nullptr)
    madvise(start, size - size % page, MADV_DONTNEED);
}

void grow(std::string& body, uint64_t capacity, OldPages old_pages) {
  std::string grown;
  grown.reserve(capacity);
  for (size_t at = 0; at < body.size(); at += kBytesMovedAtOnce) {
    const size_t size = std::min(kBytesMovedAtOnce, body.size() - at);
    grown.append(body, at, size);
    if (old_pages == OldPages::kDiscarded) discard(&body[at], size);
  }
  body.swap(grown);
}

}  // namespace

void append_to_body(std::string& body, std::string_view part, uint64_t most, OldPages old_pages) {
  if (const uint64_t size = body.size() + part.size(); size > body.capacity())
    grow(body, capacity_for(size, most), old_pages);
  body += part;
}

void free_body(std::string& body, OldPages old_pages) {
  if (old_pages == OldPages::kDiscarded) discard(body.data(), body.size());
  std::string().swap(body);
}

}  // namespace ingle
