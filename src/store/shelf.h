// Where packs are kept: immutable files, written once from front to back and read in parts.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace ingle {

struct ByteRange {
  uint64_t offset = 0;
  uint64_t size = 0;
};

// How long a read waits for bytes that have to be fetched. If it gives up, it is a kUnavailable failure, and the
// fetching goes on.
enum class Patience { kNone, kBrief, kFull };

class ShelfReader {
 public:
  virtual ~ShelfReader() = default;

  // A file that ends too soon is a kInternal failure.
  virtual Status read(uint64_t offset, uint64_t size, std::string& bytes) = 0;

  // For when what was read proves wrong. Returns whether reading again may give other bytes.
  virtual bool forget_copies() { return false; }
};

// Destroying it before a successful finish() removes the file.
class ShelfWriter {
 public:
  virtual ~ShelfWriter() = default;

  virtual Status append(std::string_view bytes) = 0;

  // On success the file is on disk.
  virtual Status finish() = 0;
};

// Thread-safe.
class Shelf {
 public:
  virtual ~Shelf() = default;

  // A file that is gone or unreadable for good is a kInternal failure.
  virtual Result<std::unique_ptr<ShelfReader>> open(const std::string& name) = 0;
  virtual Result<std::unique_ptr<ShelfWriter>> create(const std::string& name) = 0;
  virtual Result<std::vector<std::string>> list() = 0;

  // Does nothing, and returns false, while a backup or a check is reading the shelf.
  virtual bool remove(const std::vector<std::string>& names) = 0;

  // Fails when so little room is left that uploads must wait. The rest is for expiry, which writes before it frees.
  virtual Status check_room() = 0;

  // How messages name a file.
  virtual std::string place_of(const std::string& name) const = 0;

  // A remote shelf is shared with other machines, and may be slow or away. It removes by itself what no catalog lists.
  virtual bool is_remote() const { return false; }

  // The same shelf, for as long as this one lives. Its own patience is kFull.
  virtual Shelf& with_patience(Patience /*patience*/) { return *this; }

  // Tells of reads to come, in any order. It does not wait.
  virtual void prefetch(const std::string& /*name*/, const std::vector<ByteRange>& /*ranges*/) {}
};

}  // namespace ingle
