// Where packs are kept: immutable files, written once from front to back and read in parts.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace ingle {

class ShelfReader {
 public:
  virtual ~ShelfReader() = default;

  // A file that ends too soon is a kInternal failure.
  virtual Status read(uint64_t offset, uint64_t size, std::string& bytes) = 0;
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
};

}  // namespace ingle
