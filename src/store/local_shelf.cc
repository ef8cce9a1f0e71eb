#include "store/local_shelf.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "base/limits.h"
#include "base/write_all.h"

namespace ingle {
namespace {

constexpr size_t kWriteBytes = kMiB;
constexpr uint64_t kLargestReserve = 64 * kMiB;

Descriptor open_folder(const std::string& folder) {
  return Descriptor(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}

Failure read_failure() {
  const bool lasting = errno == ENOENT || errno == EIO || errno == EACCES || errno == EISDIR;
  Failure failure = system_failure("read it");
  if (lasting) failure.value().fault = Fault::kInternal;
  return failure;
}

class Reader : public ShelfReader {
 public:
  explicit Reader(Descriptor file) : file_(std::move(file)) {}

  Status read(uint64_t offset, uint64_t size, std::string& bytes) override {
    bytes.resize(size);
    for (size_t done = 0; done < size;) {
      const ssize_t got = pread(file_.get(), &bytes[done], size - done, static_cast<off_t>(offset + done));
      if (got < 0 && errno != EINTR) return read_failure();
      if (got == 0) return fail(Fault::kInternal, fmt::format("it is cut off before byte {}", offset + size));
      done += std::max<ssize_t>(got, 0);
    }
    return {};
  }

 private:
  Descriptor file_;
};

class Writer : public ShelfWriter {
 public:
  Writer(Descriptor file, std::string folder, std::string path)
      : file_(std::move(file)), folder_(std::move(folder)), path_(std::move(path)) {}
  ~Writer() override {
    if (!finished_) remove_file(path_);
  }

  Status append(std::string_view bytes) override {
    waiting_ += bytes;
    return waiting_.size() >= kWriteBytes ? flush() : Status();
  }

  Status finish() override {
    INGLE_TRY(flush());
    if (fsync(file_.get()) != 0 || fsync(open_folder(folder_).get()) != 0) return system_failure("write " + path_);
    finished_ = true;
    return {};
  }

 private:
  Status flush() {
    if (!write_all(file_.get(), waiting_)) return system_failure("write " + path_);
    waiting_.clear();
    return {};
  }

  Descriptor file_;
  std::string folder_;
  std::string path_;
  std::string waiting_;
  bool finished_ = false;
};

class LocalShelf : public Shelf {
 public:
  explicit LocalShelf(std::string folder) : folder_(std::move(folder)) {}

  Result<std::unique_ptr<ShelfReader>> open(const std::string& name) override {
    Descriptor file(::open(place_of(name).c_str(), O_RDONLY | O_CLOEXEC));
    if (!file) return read_failure();
    return std::make_unique<Reader>(std::move(file));
  }

  Result<std::unique_ptr<ShelfWriter>> create(const std::string& name) override {
    Descriptor file(::open(place_of(name).c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    if (!file) return system_failure("write " + place_of(name));
    return std::make_unique<Writer>(std::move(file), folder_, place_of(name));
  }

  Result<std::vector<std::string>> list() override {
    INGLE_ASSIGN(std::vector<std::string> names, list_files(folder_));
    for (std::string& name : names) name.erase(0, folder_.size() + 1);
    return names;
  }

  bool remove(const std::vector<std::string>& names) override {
    const Descriptor folder = open_folder(folder_);
    if (!folder && errno != ENOENT) return false;  // A backup may hold it.
    if (flock(folder.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) return false;
    for (const std::string& name : names) remove_file(place_of(name));
    return true;
  }

  Status check_room() override {
    struct statvfs disk {};
    if (statvfs(folder_.c_str(), &disk) != 0 || disk.f_blocks == 0) return {};
    const uint64_t reserve = std::min<uint64_t>(kLargestReserve, disk.f_blocks * disk.f_frsize / 20);
    if ((geteuid() == 0 ? disk.f_bfree : disk.f_bavail) * disk.f_frsize >= reserve) return {};
    return fail(Fault::kUnavailable,
                fmt::format("the disk of {} is full; free some room, or set a retention by size", folder_));
  }

  std::string place_of(const std::string& name) const override { return folder_ + '/' + name; }

 private:
  std::string folder_;
};

}  // namespace

std::unique_ptr<Shelf> local_shelf(std::string folder) { return std::make_unique<LocalShelf>(std::move(folder)); }

Result<Descriptor> hold_shelf(const std::string& folder) {
  Descriptor handle = open_folder(folder);
  if (!handle || flock(handle.get(), LOCK_SH) != 0) return system_failure("open the folder " + folder);
  return handle;
}

}  // namespace ingle
