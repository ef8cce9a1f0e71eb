#include "runs/blob_files.h"

#include <fmt/core.h>

#include <chrono>

#include "base/hash.h"
#include "base/limits.h"
#include "base/log.h"
#include "base/out_of_memory.h"
#include "runs/uuid.h"
#include "store/remote_reads.h"

namespace ingle::runs {
namespace {

constexpr const char* kSuffixes[] = {".blobs", ".packed"};  // By kind.
constexpr Nanos kShortestPause = kSecond;

Result<std::string> read_checked(Shelf& shelf, const ProfileRow& profile) {
  INGLE_ASSIGN(const std::unique_ptr<ShelfReader> reader, shelf.open(profile.file));
  return read_afresh_if_damaged(*reader, [&]() -> Result<std::string> {
    std::string blob;
    INGLE_TRY(reader->read(profile.offset, profile.bytes, blob));
    if (fingerprint(blob) == profile.checksum) return blob;
    return fail(Fault::kInternal, fmt::format("the blob at byte {} has changed; restore a backup", profile.offset));
  });
}

}  // namespace

Result<std::string> read_blob(Shelf& shelf, const ProfileRow& profile) {
  return in_context(shelf.place_of(profile.file), read_checked(shelf, profile));
}

BlobFiles::Draft::Draft(BlobFiles& files, Kind kind) : files_(files), name_(random_uuid() + kSuffixes[kind]) {
  const std::lock_guard lock(files_.mutex_);
  files_.drafts_.insert(name_);
}

BlobFiles::Draft::~Draft() {
  const std::lock_guard lock(files_.mutex_);
  files_.drafts_.erase(name_);
  if (!in_doubt_) return;
  files_.sweep_due_ = true;
  files_.changed_.notify_all();
}

Status BlobFiles::Draft::write(std::span<const std::string> parts) {
  INGLE_TRY(files_.shelf_.check_room());
  INGLE_ASSIGN(const std::unique_ptr<ShelfWriter> writer, files_.shelf_.create(name_));
  for (const std::string_view part : parts) {
    // A writer copies what it is given.
    for (size_t done = 0; done < part.size(); done += kMiB) INGLE_TRY(writer->append(part.substr(done, kMiB)));
  }
  // So that no upload that fits is the one that takes the room which expiry needs.
  INGLE_TRY(files_.shelf_.check_room());
  INGLE_TRY(writer->finish());
  in_doubt_ = true;
  return {};
}

void BlobFiles::Draft::discard() {
  if (in_doubt_) in_doubt_ = !files_.shelf_.remove({name_});
}

BlobFiles::BlobFiles(Catalog& catalog, Shelf& shelf)
    : catalog_(catalog), shelf_(shelf), sweeper_([this] { keep_sweeping(); }) {}

BlobFiles::~BlobFiles() {
  std::unique_lock lock(mutex_);
  stopping_ = true;
  lock.unlock();
  changed_.notify_all();
  sweeper_.join();
}

void BlobFiles::remove(const std::vector<std::string>& names) {
  if (names.empty() || shelf_.remove(names)) return;
  const std::lock_guard lock(mutex_);
  sweep_due_ = true;
  changed_.notify_all();
}

// The order matters: a file that is on the shelf, later no draft, and still later not in the catalog is nobody's.
Result<bool> BlobFiles::sweep() {
  if (shelf_.is_remote()) return true;
  INGLE_ASSIGN(const std::vector<std::string> files, shelf_.list());
  std::set<std::string> strays;
  std::unique_lock lock(mutex_);
  for (const std::string& file : files) {
    const bool is_ours = file.ends_with(kSuffixes[kBlobs]) || file.ends_with(kSuffixes[kPacked]);
    if (is_ours && !drafts_.contains(file)) strays.insert(file);
  }
  lock.unlock();
  if (strays.empty()) return true;
  INGLE_TRY(catalog_.scan_profiles([&](const ProfileRow& profile) {
    strays.erase(profile.file);
    strays.erase(profile.packed_file);
    return Status();
  }));
  return strays.empty() || shelf_.remove({strays.begin(), strays.end()});
}

// It pauses for many times as long as a sweep took, so that a large shelf costs little while a backup holds it.
void BlobFiles::keep_sweeping() {
  bool has_warned = false;
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [this] { return stopping_ || sweep_due_; });
    if (stopping_) return;
    sweep_due_ = false;
    lock.unlock();
    const Nanos started = steady_now();
    const Result<bool> swept = catching_out_of_memory([this] { return sweep(); });
    if (!swept && !has_warned)
      log_warning("cannot sweep the files of runs, and will try again: " + swept.error().message);
    has_warned = !swept;
    const std::chrono::nanoseconds pause(std::max(kShortestPause, 20 * (steady_now() - started)));
    lock.lock();
    sweep_due_ |= !swept.value_or(false);
    changed_.wait_for(lock, pause, [this] { return stopping_; });
  }
}

}  // namespace ingle::runs
