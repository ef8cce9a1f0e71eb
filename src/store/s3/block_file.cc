#include "store/s3/block_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "base/hash.h"
#include "base/number_bytes.h"
#include "base/text.h"
#include "base/write_all.h"

namespace ingle::s3 {
namespace {

// Each page has a checksum of its own, so that a small read costs little.
constexpr uint64_t kCheckBytes = 8;
constexpr uint64_t kPageBytes = 4096;
constexpr uint64_t kStoredPageBytes = kPageBytes + kCheckBytes;
constexpr std::string_view kEnding = "block";

uint64_t pages_in(uint64_t bytes) { return (bytes + kPageBytes - 1) / kPageBytes; }

// A page is right only in its own place.
uint64_t seed_of(const BlockKey& key) { return fingerprint(key.object) + key.index * pages_in(kBlockBytes); }
uint64_t checksum_of(std::string_view bytes, uint64_t seed, uint64_t page) { return fingerprint(bytes) + seed + page; }

}  // namespace

Block::Block(Descriptor file, const BlockKey& key, uint64_t size)
    : file_(std::move(file)), seed_(seed_of(key)), size_(size) {}

bool Block::read(uint64_t offset, uint64_t size, char* out) const {
  if (!file_) return bytes_.copy(out, size, offset) == size;
  const uint64_t first = offset / kPageBytes;
  const uint64_t end = pages_in(offset + size);
  const uint64_t wanted = std::min(size_, end * kPageBytes) - first * kPageBytes + (end - first) * kCheckBytes;
  const auto buffer = std::make_unique_for_overwrite<char[]>(wanted);
  const ssize_t got = pread(file_.get(), buffer.get(), wanted, static_cast<off_t>(first * kStoredPageBytes));
  if (got != static_cast<ssize_t>(wanted)) return false;

  const std::string_view pages(buffer.get(), wanted);
  for (uint64_t page = first, skipped = offset % kPageBytes; page < end; ++page, skipped = 0) {
    const std::string_view stored = pages.substr((page - first) * kStoredPageBytes, kStoredPageBytes);
    const std::string_view bytes = stored.substr(kCheckBytes);
    Cursor check(stored);
    if (read_fixed(check) != checksum_of(bytes, seed_, page)) return false;
    const size_t copied = bytes.copy(out, size, skipped);
    out += copied;
    size -= copied;
  }
  return true;
}

// "packs+NAME+INDEX+SIZE+block", for the object packs/NAME.
std::string BlockFile::name() const {
  std::string object = key.object;
  std::replace(object.begin(), object.end(), '/', '+');
  return fmt::format("{}+{}+{}+{}", object, key.index, size, kEnding);
}

std::optional<BlockFile> BlockFile::named(std::string_view name) {
  const std::vector<std::string_view> parts = split(name, '+');
  if (parts.size() != 5) return {};
  const BlockFile file{
      {fmt::format("{}/{}", parts[0], parts[1]), static_cast<uint64_t>(parse_integer(parts[2]).value_or(0))},
      static_cast<uint64_t>(parse_integer(parts[3]).value_or(0))};
  return file.name() == name && file.size > 0 && file.size <= kBlockBytes ? std::optional(file) : std::nullopt;
}

uint64_t BlockFile::file_bytes() const { return size + pages_in(size) * kCheckBytes; }

Status BlockFile::write(const std::string& folder, std::string_view bytes) const {
  std::string content;
  content.reserve(file_bytes());
  const uint64_t seed = seed_of(key);
  for (uint64_t page = 0; page < pages_in(size); ++page) {
    const std::string_view part = bytes.substr(page * kPageBytes, kPageBytes);
    append_fixed(content, checksum_of(part, seed, page));
    content += part;
  }
  const std::string path = folder + '/' + name();
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666));
  if (!file) return system_failure("write in " + folder);
  if (write_all(file.get(), content)) return {};
  Failure failure = system_failure("write in " + folder);
  remove_file(path);
  return failure;
}

}  // namespace ingle::s3
