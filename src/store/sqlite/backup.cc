#include "store/sqlite/backup.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <map>

#include "store/binary_shelf.h"
#include "store/local_shelf.h"
#include "store/sqlite/catalog.h"
#include "store/sqlite/folder.h"

namespace ingle {
namespace {

constexpr uint64_t kCopyStep = 4 * kMiB;

// One that is gone or cut short is left so, for verification to name. It must not keep the rest from being saved.
Status copy_file(Shelf& from, Shelf& to, ShelfFile file) {
  if (access(from.place_of(file.name).c_str(), F_OK) != 0 && errno == ENOENT) return {};
  file.bytes = std::min(file.bytes, file_size(from.place_of(file.name)).value_or(file.bytes));
  INGLE_ASSIGN(const std::unique_ptr<ShelfReader> reader, in_context(from.place_of(file.name), from.open(file.name)));
  INGLE_ASSIGN(const std::unique_ptr<ShelfWriter> writer, to.create(file.name));
  std::string bytes;
  for (uint64_t offset = 0; offset < file.bytes; offset += kCopyStep) {
    INGLE_TRY(
        in_context(from.place_of(file.name), reader->read(offset, std::min(kCopyStep, file.bytes - offset), bytes)));
    INGLE_TRY(writer->append(bytes));
  }
  return writer->finish();
}

Status check_has_catalog(const std::string& folder) {
  INGLE_TRY(sqlite::check_format(folder));
  if (file_size(sqlite::head_path(folder)).value_or(0) > 0) return {};
  return fail(Fault::kBadInput, sqlite::head_path(folder) + " is missing or empty, and nothing can be read without it");
}

Status copy_catalog(const std::string& folder, const std::string& target) {
  INGLE_ASSIGN(const std::unique_ptr<sql::SqliteConnection> source, sqlite::open_head(folder, false));
  const Status copied = source->copy_to(sqlite::head_path(target));
  // SQLite names the database that it reads, whichever has failed.
  if (!copied && copied.error().message.ends_with("disk is full"))
    return fail(copied.error().fault, "cannot write " + sqlite::head_path(target) + ": No space left on device");
  INGLE_TRY(in_context("copying to " + sqlite::head_path(target), copied));
  const Descriptor file(open(sqlite::head_path(target).c_str(), O_RDONLY | O_CLOEXEC));
  if (!file || fsync(file.get()) != 0) return system_failure("write " + sqlite::head_path(target));
  return {};
}

Result<std::vector<ShelfFile>> listed_packs(const std::string& folder) {
  INGLE_ASSIGN(const std::unique_ptr<sql::SqliteConnection> catalog, sqlite::open_head(folder, false));
  std::vector<ShelfFile> packs;
  INGLE_TRY(catalog->run("SELECT name, bytes FROM packs", {}, [&](const sql::Row& row) {
    packs.push_back({std::string(row.bytes(0)), static_cast<uint64_t>(row.integer(1))});
    return Status();
  }));
  return packs;
}

// An upload's .info is written in one go, once its .elf is whole.
Result<std::vector<ShelfFile>> finished_binaries(const std::string& folder) {
  std::vector<ShelfFile> files;
  if (!is_folder(folder)) return files;
  INGLE_ASSIGN(const std::vector<std::string> names, local_shelf(folder)->list());
  const auto sized = [&](const std::string& name) {
    return ShelfFile{name, file_size(folder + '/' + name).value_or(0)};
  };
  for (const std::string& name : names) {
    const ShelfFile info = sized(name);
    if (!name.ends_with(".info") || info.bytes == 0) continue;
    files.insert(files.end(), {sized(name.substr(0, name.rfind('.')) + ".elf"), info});
  }
  return files;
}

Result<uint64_t> fill_folder(const std::string& folder, const std::string& target, const ByteProgress& progress,
                             const std::vector<FurtherShelf>& shelves) {
  std::vector<Descriptor> holds;
  for (const FurtherShelf& shelf : shelves) {
    if (!is_folder(folder + '/' + shelf.name)) continue;  // The data folder is older than it.
    INGLE_ASSIGN(holds.emplace_back(), hold_shelf(folder + '/' + shelf.name));
    INGLE_TRY(make_folder(target + '/' + shelf.name));
  }
  INGLE_TRY(copy_catalog(folder, target));
  uint64_t done = file_size(sqlite::head_path(target)).value_or(0);
  uint64_t bytes = done;
  std::map<std::string, std::vector<ShelfFile>> files;
  for (const FurtherShelf& shelf : shelves) {
    INGLE_ASSIGN(files[shelf.name], shelf.files(target));
    for (const ShelfFile& file : files[shelf.name]) bytes += file.bytes;
  }
  for (const FurtherShelf& shelf : shelves) {
    const std::unique_ptr<Shelf> from = local_shelf(folder + '/' + shelf.name);
    const std::unique_ptr<Shelf> to = local_shelf(target + '/' + shelf.name);
    for (const ShelfFile& file : files[shelf.name]) {
      INGLE_TRY(copy_file(*from, *to, file));
      if (progress) progress(done += file.bytes, bytes);
    }
  }
  INGLE_TRY(sqlite::write_format(target, kStorageFormat));
  return bytes;
}

// Whoever may not read the original may not read the copy. A file system that has no modes is left as it is.
void restrict_like(const std::string& folder, const std::string& target) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  const fs::perms allowed = fs::status(folder, ignored).permissions() | fs::perms::owner_all;
  fs::permissions(target, fs::perms::all & ~allowed, fs::perm_options::remove, ignored);
}

Status check_catalog_file(const std::string& folder, std::vector<std::string>& faults) {
  INGLE_ASSIGN(const std::unique_ptr<sql::SqliteConnection> connection, sqlite::open_head(folder, false));
  return connection->run("PRAGMA integrity_check(3)", {}, [&](const sql::Row& row) {
    if (row.bytes(0) != "ok") faults.push_back(connection->place() + " is damaged: " + std::string(row.bytes(0)));
    return Status();
  });
}

Status check_binary_files(const std::string& folder, std::vector<std::string>& faults) {
  if (!is_folder(folder)) return {};
  INGLE_ASSIGN(const Descriptor hold, hold_shelf(folder));
  INGLE_ASSIGN(const std::vector<std::string> damage, check_binaries(*local_shelf(folder)));
  faults.insert(faults.end(), damage.begin(), damage.end());
  return {};
}

}  // namespace

Result<uint64_t> copy_folder(const std::string& folder, const std::string& target, const ByteProgress& progress,
                             std::vector<FurtherShelf> shelves) {
  INGLE_TRY(check_has_catalog(folder));
  INGLE_ASSIGN(const Descriptor lock, own_folder(target));
  INGLE_ASSIGN(const std::vector<std::string> files, list_files(target));
  if (!files.empty())
    return fail(Fault::kUsage,
                "the folder " + target + " is not empty; nothing is ever overwritten, so name a new one");
  restrict_like(folder, target);
  shelves.push_back({"packs", listed_packs});
  shelves.push_back(
      {"binaries", [&](const std::string& /*target*/) { return finished_binaries(folder + "/binaries"); }});
  Result<uint64_t> size = fill_folder(folder, target, progress, shelves);
  if (!size) {
    std::error_code ignored;
    for (const FurtherShelf& shelf : shelves) std::filesystem::remove_all(target + '/' + shelf.name, ignored);
    remove_file(sqlite::head_path(target));
  }
  return size;
}

Result<Soundness> verify_folder(const std::string& folder, const ByteProgress& progress) {
  INGLE_TRY(check_has_catalog(folder));
  INGLE_ASSIGN(Backend backend, open_folder_to_read(folder));
  Soundness verdict;
  const Status checked = check_catalog_file(folder, verdict.faults);
  if (!checked && checked.error().fault != Fault::kInternal) return Failure(checked.error());
  if (!checked) verdict.faults.push_back(checked.error().message);
  if (!verdict.faults.empty()) return verdict;
  INGLE_ASSIGN(const std::unique_ptr<Store> store, Store::open(std::move(backend), {}, system_clock()));
  INGLE_ASSIGN(Snapshot snapshot, store->read());
  INGLE_ASSIGN(verdict, verify(snapshot, progress));
  INGLE_TRY(check_binary_files(folder + "/binaries", verdict.faults));
  return verdict;
}

}  // namespace ingle
