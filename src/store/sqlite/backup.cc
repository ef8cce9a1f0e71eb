#include "store/sqlite/backup.h"

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>

#include "store/local_shelf.h"
#include "store/sqlite/catalog.h"
#include "store/sqlite/folder.h"

namespace ingle {
namespace {

constexpr uint64_t kCopyStep = 4 * kMiB;

Status copy_pack(Shelf& from, Shelf& to, const PackRow& pack) {
  INGLE_ASSIGN(const std::unique_ptr<ShelfReader> reader, in_context(from.place_of(pack.name), from.open(pack.name)));
  INGLE_ASSIGN(const std::unique_ptr<ShelfWriter> writer, to.create(pack.name));
  std::string bytes;
  for (uint64_t offset = 0; offset < pack.bytes; offset += kCopyStep) {
    INGLE_TRY(
        in_context(from.place_of(pack.name), reader->read(offset, std::min(kCopyStep, pack.bytes - offset), bytes)));
    INGLE_TRY(writer->append(bytes));
  }
  return writer->finish();
}

// Returns the packs that the copy lists.
Result<std::vector<PackRow>> copy_catalog(const std::string& folder, const std::string& target) {
  INGLE_ASSIGN(const std::unique_ptr<sqlite::Connection> source, sqlite::open_head(folder, false));
  INGLE_TRY(source->copy_to(sqlite::head_path(target)));
  const Descriptor file(open(sqlite::head_path(target).c_str(), O_RDONLY | O_CLOEXEC));
  if (!file || fsync(file.get()) != 0) return system_failure("write " + sqlite::head_path(target));

  INGLE_ASSIGN(const std::unique_ptr<sqlite::Connection> copy, sqlite::open_head(target, false));
  std::vector<PackRow> packs;
  INGLE_TRY(copy->run("SELECT name, bytes FROM packs", {}, [&](const sqlite::Row& row) {
    packs.push_back({.name = std::string(row.bytes(0)), .bytes = static_cast<uint64_t>(row.integer(1))});
    return Status();
  }));
  return packs;
}

Result<uint64_t> fill_folder(const std::string& folder, const std::string& target, const ByteProgress& progress) {
  INGLE_ASSIGN(const Descriptor hold, hold_shelf(sqlite::packs_path(folder)));
  INGLE_TRY(make_folder(sqlite::packs_path(target)));
  INGLE_ASSIGN(const std::vector<PackRow> packs, copy_catalog(folder, target));
  uint64_t done = file_size(sqlite::head_path(target)).value_or(0);
  uint64_t bytes = done;
  for (const PackRow& pack : packs) bytes += pack.bytes;
  for (const PackRow& pack : packs) {
    INGLE_TRY(copy_pack(*local_shelf(sqlite::packs_path(folder)), *local_shelf(sqlite::packs_path(target)), pack));
    if (progress) progress(done += pack.bytes, bytes);
  }
  INGLE_TRY(sqlite::write_format(target));
  return bytes;
}

Status check_catalog_file(const std::string& folder, std::vector<std::string>& faults) {
  INGLE_ASSIGN(const std::unique_ptr<sqlite::Connection> connection, sqlite::open_head(folder, false));
  return connection->run("PRAGMA integrity_check(3)", {}, [&](const sqlite::Row& row) {
    if (row.bytes(0) != "ok") faults.push_back(connection->path() + " is damaged: " + std::string(row.bytes(0)));
    return Status();
  });
}

}  // namespace

Result<uint64_t> copy_folder(const std::string& folder, const std::string& target, const ByteProgress& progress) {
  INGLE_TRY(sqlite::check_format(folder));
  INGLE_ASSIGN(const Descriptor lock, own_folder(target));
  INGLE_ASSIGN(const std::vector<std::string> files, list_files(target));
  if (!files.empty())
    return fail(Fault::kUsage,
                "the folder " + target + " is not empty; nothing is ever overwritten, so name a new one");
  Result<uint64_t> size = fill_folder(folder, target, progress);
  if (!size) {
    std::error_code ignored;
    std::filesystem::remove_all(sqlite::packs_path(target), ignored);
    remove_file(sqlite::head_path(target));
  }
  return size;
}

Result<Verdict> verify_folder(const std::string& folder, const ByteProgress& progress) {
  INGLE_ASSIGN(Backend backend, open_folder_to_read(folder));
  Verdict verdict;
  const Status checked = check_catalog_file(folder, verdict.faults);
  if (!checked && checked.error().fault != Fault::kInternal) return Failure(checked.error());
  if (!checked) verdict.faults.push_back(checked.error().message);
  if (!verdict.faults.empty()) return verdict;
  INGLE_ASSIGN(const std::unique_ptr<Store> store, Store::open(std::move(backend), {}, system_clock()));
  INGLE_ASSIGN(Snapshot snapshot, store->read());
  return verify(snapshot, progress);
}

}  // namespace ingle
