// Files and folders, with failures that name the path and the system's reason.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/result.h"

namespace ingle {

// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  explicit operator bool() const { return number_ >= 0; }
  int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }

 private:
  int number_;
};

// "cannot `action`: reason", with the reason from errno.
Failure system_failure(std::string_view action);

// "-" is standard input. More than `max_bytes` is a kTooLarge failure.
Result<std::string> read_file(const std::string& path, uint64_t max_bytes);

// "-" is standard output. A regular file is replaced in one step, so a failure leaves the old one whole.
Status write_file(const std::string& path, std::string_view bytes);

// As write_file(), and the file is on disk when this returns.
Status write_file_durably(const std::string& path, std::string_view bytes);

bool path_exists(const std::string& path);
bool is_folder(const std::string& path);
std::optional<uint64_t> file_size(const std::string& path);

// What this process may still write to the disk that holds `path`.
std::optional<uint64_t> free_bytes(const std::string& path);

// It may be gone already.
void remove_file(const std::string& path);

// Also makes the folders above it. It may exist already.
Status make_folder(const std::string& path);

// The paths of the files under `folder`, at any depth, sorted. Names that start with a dot are left out.
Result<std::vector<std::string>> list_files(const std::string& folder);

// Makes `folder` if need be, checks that it can be written, and takes an exclusive lock on it. The lock lasts while the
// result lives, and no longer than the process.
Result<Descriptor> own_folder(const std::string& folder);

}  // namespace ingle
