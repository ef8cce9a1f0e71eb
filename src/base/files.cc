#include "base/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <system_error>

#include "base/write_all.h"

namespace ingle {
namespace {

namespace fs = std::filesystem;

constexpr size_t kReadStep = size_t{64} << 10;

Failure path_failure(std::string_view action, const std::string& path, const std::error_code& reason) {
  return fail(Fault::kUnavailable, fmt::format("cannot {} {}: {}", action, path, reason.message()));
}

Result<std::string> read_all(int file, const std::string& name, uint64_t max_bytes) {
  struct stat info {};
  const uint64_t expected = fstat(file, &info) == 0 && S_ISREG(info.st_mode) ? info.st_size : 0;
  std::string bytes;
  size_t size = 0;
  while (std::max<uint64_t>(size, expected) <= max_bytes) {
    if (size == bytes.size()) bytes.resize(std::max<uint64_t>(expected + 1, size + size / 2 + kReadStep));
    const ssize_t got = read(file, &bytes[size], bytes.size() - size);
    if (got < 0 && errno != EINTR) return system_failure("read " + name);
    if (got == 0) {
      bytes.resize(size);
      return bytes;
    }
    size += std::max<ssize_t>(got, 0);
  }
  return fail(Fault::kTooLarge, fmt::format("{} is over the limit of {} bytes", name, max_bytes));
}

Status write_to(int file, const std::string& name, std::string_view bytes) {
  return write_all(file, bytes) ? Status() : system_failure("write " + name);
}

Status replace_file(const std::string& path, std::string_view bytes, bool durably) {
  const fs::path target(path);
  const std::string draft = target.parent_path() / fmt::format(".{}.{}.tmp", target.filename().string(), getpid());
  const Descriptor file(open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!file) return system_failure("write " + path);
  Status status = write_to(file.get(), path, bytes);
  if (status && ((durably && fsync(file.get()) != 0) || rename(draft.c_str(), path.c_str()) != 0)) {
    status = system_failure("write " + path);
  }
  if (!status) unlink(draft.c_str());
  return status;
}

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

Failure system_failure(std::string_view action) {
  const std::error_code reason(errno, std::generic_category());
  return fail(Fault::kUnavailable, fmt::format("cannot {}: {}", action, reason.message()));
}

Result<std::string> read_file(const std::string& path, uint64_t max_bytes) {
  if (path == "-") return read_all(STDIN_FILENO, "standard input", max_bytes);
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) return system_failure("read " + path);
  return read_all(file.get(), path, max_bytes);
}

Status write_file(const std::string& path, std::string_view bytes) {
  if (path == "-") return write_to(STDOUT_FILENO, "standard output", bytes);
  struct stat info {};
  if (lstat(path.c_str(), &info) != 0 || S_ISREG(info.st_mode)) return replace_file(path, bytes, false);
  // A device, pipe or link is written through: renaming over it would replace the thing itself.
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!file) return system_failure("write " + path);
  return write_to(file.get(), path, bytes);
}

Status write_file_durably(const std::string& path, std::string_view bytes) {
  INGLE_TRY(replace_file(path, bytes, true));
  const fs::path parent = fs::path(path).parent_path();
  const Descriptor folder(open(parent.empty() ? "." : parent.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!folder || fsync(folder.get()) != 0) return system_failure("write " + path);
  return {};
}

bool path_exists(const std::string& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

bool is_folder(const std::string& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

std::optional<uint64_t> file_size(const std::string& path) {
  std::error_code reason;
  const uint64_t size = fs::file_size(path, reason);
  return reason ? std::nullopt : std::optional(size);
}

std::optional<uint64_t> free_bytes(const std::string& path) {
  std::error_code reason;
  const fs::space_info space = fs::space(path, reason);
  if (reason || space.capacity == 0) return {};  // Some file systems report no size at all.
  return geteuid() == 0 ? space.free : space.available;
}

void remove_file(const std::string& path) { unlink(path.c_str()); }

Status make_folder(const std::string& path) {
  std::error_code reason;
  fs::create_directories(path, reason);
  if (reason) return path_failure("create the folder", path, reason);
  return {};
}

Result<std::vector<std::string>> list_files(const std::string& folder) {
  std::vector<std::string> paths;
  std::error_code reason;
  for (fs::recursive_directory_iterator entry(folder, reason), end; !reason && entry != end; entry.increment(reason)) {
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (!is_folder(entry->path())) {
      paths.push_back(entry->path());
    }
  }
  if (reason) return path_failure("list", folder, reason);
  std::sort(paths.begin(), paths.end());
  return paths;
}

Result<Descriptor> own_folder(const std::string& folder) {
  INGLE_TRY(make_folder(folder));
  if (access(folder.c_str(), W_OK | X_OK) != 0) return system_failure("write to the folder " + folder);
  Descriptor handle(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!handle) return system_failure("open the folder " + folder);
  if (flock(handle.get(), LOCK_EX | LOCK_NB) == 0) return handle;
  if (errno != EWOULDBLOCK) return system_failure("lock the folder " + folder);
  return fail(Fault::kUnavailable,
              fmt::format("another ingle is using the folder {}; stop it, or choose another folder", folder));
}

}  // namespace ingle
