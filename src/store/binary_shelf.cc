#include "store/binary_shelf.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/limits.h"
#include "base/log.h"
#include "profile/model_bytes.h"
#include "profile/series.h"
#include "store/checksum.h"
#include "store/remote_reads.h"

namespace ingle {
namespace {

constexpr std::string_view kBytes = ".elf";
constexpr std::string_view kInfo = ".info";
constexpr size_t kSizeBytes = 2;

std::string file_of(const StoredBinary& binary, std::string_view ending) {
  constexpr size_t kMostDigits = 40;
  const std::string owner = binary.tenant == kDefaultTenant ? "" : fmt::format("-{:016x}", fingerprint(binary.tenant));
  return fmt::format("{}-{:016x}{}{}", binary.key.substr(0, kMostDigits), binary.checksum, owner, ending);
}

std::string encode(const StoredBinary& binary) {
  std::string fields;
  for (const std::string* text : {&binary.key, &binary.tenant, &binary.build_id, &binary.name, &binary.machine})
    append_sized_bytes(fields, *text);
  for (const uint64_t number : {binary.bytes, binary.checksum, binary.contents}) append_varint(fields, number);
  append_nanos(fields, binary.uploaded);
  append_checksum(fields);
  std::string out;
  append_fixed(out, fields.size(), kSizeBytes);
  return out + fields;
}

template <class T>
Result<T> blaming(const Shelf& shelf, const std::string& file, Result<T> result) {
  const bool is_damage = !result && result.error().fault == Fault::kInternal;
  return in_context(shelf.place_of(file) + (is_damage ? " is damaged" : ""), std::move(result));
}

Result<StoredBinary> read_info(Shelf& shelf, const std::string& file) {
  INGLE_ASSIGN(const std::unique_ptr<ShelfReader> reader, shelf.open(file));
  std::string bytes;
  INGLE_TRY(reader->read(0, kSizeBytes, bytes));
  Cursor size(bytes);
  INGLE_TRY(reader->read(kSizeBytes, read_fixed(size, kSizeBytes), bytes));
  Cursor in(without_checksum(bytes).value_or(""));
  StoredBinary binary{read_text(in), read_text(in), read_text(in), read_text(in),
                      read_text(in), in.varint(),   in.varint()};
  binary.contents = in.varint();
  binary.uploaded = read_nanos(in);
  if (in.failed() || file_of(binary, kInfo) != file) return fail(Fault::kInternal, "its checksum or its name is wrong");
  binary.file = file_of(binary, kBytes);
  return binary;
}

Result<std::string> read_bytes(Shelf& shelf, const StoredBinary& binary) {
  INGLE_ASSIGN(const std::unique_ptr<ShelfReader> reader, shelf.open(binary.file));
  return read_afresh_if_damaged(*reader, [&]() -> Result<std::string> {
    std::string bytes;
    INGLE_TRY(reader->read(0, binary.bytes, bytes));
    if (fingerprint(bytes) != binary.checksum) return fail(Fault::kInternal, "its checksum is wrong");
    return bytes;
  });
}

// An upload makes its .info last, and writes it in one go.
std::vector<std::string> without_empty_infos(Shelf& shelf, std::vector<std::string> files) {
  std::erase_if(files, [&](const std::string& file) {
    if (!file.ends_with(kInfo)) return false;
    const Result<std::unique_ptr<ShelfReader>> reader = shelf.open(file);
    std::string byte;
    return reader && !(*reader)->read(0, 1, byte);
  });
  return files;
}

// Those that are damaged add to `damage`.
Result<std::vector<StoredBinary>> read_infos(Shelf& shelf, const std::vector<std::string>& files,
                                             std::vector<std::string>& damage) {
  std::vector<StoredBinary> binaries;
  for (const std::string& file : files) {
    if (!file.ends_with(kInfo)) continue;
    Result<StoredBinary> binary = blaming(shelf, file, read_info(shelf, file));
    if (!binary && binary.error().fault != Fault::kInternal) return Failure(binary.error());
    binary ? binaries.push_back(std::move(*binary)) : damage.push_back(binary.error().message);
  }
  return binaries;
}

// Each binary is described by a file beside it.
class OwnBinaries : public BinaryShelf {
 public:
  OwnBinaries(std::unique_ptr<Shelf> shelf, const std::vector<StoredBinary>& binaries) : BinaryShelf(std::move(shelf)) {
    set_list(binaries);
  }

  Result<StoredBinary> add(StoredBinary binary, std::string_view bytes) override {
    binary.bytes = bytes.size();
    binary.checksum = fingerprint(bytes);
    binary.file = file_of(binary, kBytes);
    const std::lock_guard writing(writing_);
    if (std::optional<StoredBinary> known = covering(binary)) return *known;
    INGLE_TRY(shelf().check_room());
    shelf().remove({file_of(binary, kInfo), binary.file});  // What is left of a damaged copy.
    INGLE_TRY(write(binary.file, bytes));
    INGLE_TRY(write(file_of(binary, kInfo), encode(binary)));
    std::vector<StoredBinary> binaries = all();
    binaries.push_back(binary);
    set_list(binaries);
    return binary;
  }

  Result<size_t> remove(std::string_view tenant, const std::string& key) override {
    const std::lock_guard writing(writing_);
    std::vector<std::string> files;
    for (const StoredBinary& binary : of_build(tenant, key))
      files.insert(files.end(), {file_of(binary, kInfo), binary.file});
    if (!files.empty() && !shelf().remove(files))
      return fail(Fault::kUnavailable, "a backup or a check is reading the binaries; try again when it is done");
    std::vector<StoredBinary> binaries = all();
    const size_t count = std::erase_if(
        binaries, [&](const StoredBinary& binary) { return binary.key == key && binary.tenant == tenant; });
    set_list(binaries);
    return count;
  }

 private:
  std::mutex writing_;  // Held throughout add() and remove().
};

}  // namespace

Result<std::unique_ptr<BinaryShelf>> BinaryShelf::open(std::unique_ptr<Shelf> shelf) {
  INGLE_ASSIGN(std::vector<std::string> files, shelf->list());
  const std::vector<std::string> whole = without_empty_infos(*shelf, files);
  std::vector<std::string> damage;
  INGLE_ASSIGN(const std::vector<StoredBinary> binaries, read_infos(*shelf, whole, damage));
  for (const std::string& message : damage) log_warning(message + "; upload that binary again");

  const std::set<std::string> present(whole.begin(), whole.end());
  std::erase_if(files, [&](const std::string& file) {
    return !(file.ends_with(kBytes) || file.ends_with(kInfo)) ||
           present.contains(file.substr(0, file.rfind('.')).append(kInfo));
  });
  if (!files.empty()) shelf->remove(files);

  return std::make_unique<OwnBinaries>(std::move(shelf), binaries);
}

std::vector<StoredBinary> BinaryShelf::all() const {
  const std::lock_guard lock(mutex_);
  std::vector<StoredBinary> binaries;
  binaries.reserve(binaries_.size());
  for (const auto& [key, binary] : binaries_) binaries.push_back(binary);
  return binaries;
}

std::vector<StoredBinary> BinaryShelf::list(std::string_view tenant) const {
  std::vector<StoredBinary> own = all();
  std::erase_if(own, [&](const StoredBinary& binary) { return binary.tenant != tenant; });
  std::stable_sort(own.begin(), own.end(), [](const auto& a, const auto& b) { return a.uploaded > b.uploaded; });
  return own;
}

std::vector<StoredBinary> BinaryShelf::of_build(std::string_view tenant, const std::string& key) const {
  const std::lock_guard lock(mutex_);
  std::vector<StoredBinary> files;
  for (auto [entry, end] = binaries_.equal_range(key); entry != end; ++entry) {
    if (entry->second.tenant == tenant) files.push_back(entry->second);
  }
  return files;
}

std::optional<StoredBinary> BinaryShelf::covering(const StoredBinary& binary) const {
  for (const StoredBinary& known : of_build(binary.tenant, binary.key)) {
    if ((known.contents & binary.contents) == binary.contents) return known;
  }
  return {};
}

void BinaryShelf::set_list(const std::vector<StoredBinary>& binaries) {
  std::multimap<std::string, StoredBinary> by_key;
  uint64_t dwarf_edition = 0;
  for (const StoredBinary& binary : binaries) {
    by_key.emplace(binary.key, binary);
    if (binary.contents == StoredBinary::kDwarf) dwarf_edition += hash_words(binary.checksum, binary.uploaded);
  }
  const std::lock_guard lock(mutex_);
  binaries_.swap(by_key);
  dwarf_edition_ = dwarf_edition;
}

Status BinaryShelf::write(const std::string& file, std::string_view bytes) {
  INGLE_ASSIGN(const std::unique_ptr<ShelfWriter> writer, shelf_->create(file));
  for (size_t done = 0; done < bytes.size(); done += kMiB) INGLE_TRY(writer->append(bytes.substr(done, kMiB)));
  return writer->finish();
}

Result<std::string> BinaryShelf::read(const StoredBinary& binary) const {
  return blaming(*shelf_, binary.file, read_bytes(*shelf_, binary));
}

Result<std::vector<std::string>> check_binaries(Shelf& shelf) {
  INGLE_ASSIGN(const std::vector<std::string> files, shelf.list());
  std::vector<std::string> damage;
  INGLE_ASSIGN(const std::vector<StoredBinary> binaries, read_infos(shelf, without_empty_infos(shelf, files), damage));
  for (const StoredBinary& binary : binaries) {
    const Result<std::string> bytes = blaming(shelf, binary.file, read_bytes(shelf, binary));
    if (!bytes) damage.push_back(bytes.error().message);
  }
  return damage;
}

}  // namespace ingle
