// A file is named by its number, and holds "ingle1", the fingerprint of the entry as 16 hex digits, and the entry.
#include "collect/forward/spool.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>

#include "base/hash.h"
#include "base/log.h"
#include "base/text.h"
#include "base/work_memory.h"

namespace ingle {
namespace {

constexpr Metric kProfiles{"ingle_spool_profiles", Metric::kGauge, "Profiles that the server has not acknowledged."};
constexpr Metric kBytes{"ingle_spool_bytes", Metric::kGauge, "Disk space that the spool takes."};
constexpr Metric kDropped{"ingle_spool_dropped_profiles_total", Metric::kCounter, "Profiles lost from the spool."};

constexpr std::string_view kExtension = ".spool";
constexpr size_t kHeaderBytes = 22;
constexpr Nanos kTimeBetweenWarnings = 10 * kSecond;

std::string header_for(std::string_view entry) { return fmt::format("ingle1{:016x}", fingerprint(entry)); }

// A later release's file would otherwise be taken for a damaged one, and dropped.
Status check_not_newer(const std::string& path) {
  std::string mark(6, '\0');
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file || read(file.get(), mark.data(), mark.size()) < 0 || mark < "ingle2" || mark > "ingle9") return {};
  return fail(Fault::kBadInput, fmt::format("{} has spool format {}, and this ingle knows format 1; use a newer ingle, "
                                            "or another --spool",
                                            path, mark.back()));
}

// Whether a read failed for want of descriptors or memory, which says nothing of the file.
bool is_shortage(const Error& error) {
  const auto is_cause = [&](int code) { return error.message.ends_with(std::generic_category().message(code)); };
  return is_cause(EMFILE) || is_cause(ENFILE) || is_cause(ENOMEM);
}

std::string_view reason_to_drop(const Error& error) { return error.fault == Fault::kTooLarge ? "full" : "unwritable"; }

uint64_t in_blocks(uint64_t bytes) {
  return std::max<uint64_t>(1, (bytes + Spool::kBlockBytes - 1) / Spool::kBlockBytes) * Spool::kBlockBytes;
}

}  // namespace

Result<std::unique_ptr<Spool>> Spool::open(const std::string& folder, uint64_t max_disk_bytes, Metrics& metrics) {
  INGLE_ASSIGN(Descriptor lock, own_folder(folder));
  std::unique_ptr<Spool> spool(new Spool(folder, std::move(lock), max_disk_bytes, metrics));
  INGLE_TRY(spool->load());
  return spool;
}

Spool::Spool(std::string folder, Descriptor lock, uint64_t max_disk_bytes, Metrics& metrics)
    : folder_(std::move(folder)), lock_(std::move(lock)), max_disk_bytes_(max_disk_bytes), metrics_(metrics) {
  metrics_.add(kDropped, {{"reason", "full"}}, 0);
}

Spool::~Spool() {
  write_out_memory();
  for (const Item& item : items_) {
    if (item.disk_bytes == 0) count_drop("unwritable", fmt::format("no file can be opened in the spool {}", folder_));
  }
}

Status Spool::add(std::string entry) {
  const Unmetered unmetered;  // A refusal half-way would leave the sizes wrong.
  const std::lock_guard lock(mutex_);
  Item item{next_number_++};
  const bool fits_in_memory = memory_bytes_ + entry.size() <= kMemoryBytes;
  if (!server_keeps_up_ || disk_bytes_ != 0 || !fits_in_memory) {
    const Result<uint64_t> bytes = write(item.number, entry);
    if (!bytes && !(fits_in_memory && is_shortage(bytes.error()))) {
      count_drop(reason_to_drop(bytes.error()), bytes.error().message);
      return Failure(bytes.error());
    }
    item.disk_bytes = bytes.value_or(0);
  }
  if (item.disk_bytes == 0) {
    memory_bytes_ += entry.size();
    item.entry = std::move(entry);
  }
  items_.push_back(std::move(item));
  publish();
  return {};
}

void Spool::set_server_keeps_up(bool keeps_up) {
  const std::lock_guard lock(mutex_);
  server_keeps_up_ = keeps_up;
  if (!keeps_up) write_out_memory();
  publish();
}

Spool::Batch Spool::oldest(size_t max_count, uint64_t max_bytes) {
  const std::lock_guard lock(mutex_);
  Batch batch;
  for (auto item = items_.begin(); item != items_.end() && batch.count < max_count;) {
    if (batch.count > 0 && batch.bytes.size() + item->disk_bytes + item->entry.size() > max_bytes) break;
    const Result<std::string> entry = read(*item);
    if (!entry && is_shortage(entry.error())) break;
    if (!entry) {
      count_drop("damaged", entry.error().message);
      item = erase(item);
      continue;
    }
    batch.bytes += *entry;
    batch.last = item++->number;
    ++batch.count;
  }
  publish();
  return batch;
}

void Spool::remove(const Batch& batch) {
  const std::lock_guard lock(mutex_);
  while (!items_.empty() && items_.front().number <= batch.last) erase(items_.begin());
  publish();
}

Spool::Contents Spool::contents() const {
  const std::lock_guard lock(mutex_);
  return {items_.size(), disk_bytes_};
}

// Other files in the folder are left alone.
Status Spool::load() {
  INGLE_ASSIGN(const std::vector<std::string> paths, list_files(folder_));
  for (const std::string_view path : paths) {
    if (!path.ends_with(kExtension)) continue;
    const std::string_view name = path.substr(path.rfind('/') + 1);
    const auto number = parse_integer(name.substr(0, name.size() - kExtension.size()));
    const auto size = number > 0 ? file_size(path_of(*number)) : std::nullopt;
    if (!size || static_cast<uint64_t>(*number) < next_number_) continue;
    INGLE_TRY(check_not_newer(path_of(*number)));
    items_.push_back({static_cast<uint64_t>(*number), in_blocks(*size)});
    disk_bytes_ += items_.back().disk_bytes;
    next_number_ = *number + 1;
  }
  make_room(0);
  publish();
  return {};
}

std::string Spool::path_of(uint64_t number) const { return fmt::format("{}/{:016}{}", folder_, number, kExtension); }

// Files are not synced, so a loss of power can tear one. The fingerprint shows that.
Result<std::string> Spool::read(const Item& item) const {
  if (item.disk_bytes == 0) return item.entry;
  INGLE_ASSIGN(const std::string file, read_file(path_of(item.number), item.disk_bytes));
  std::string entry = file.substr(std::min(kHeaderBytes, file.size()));
  if (!file.starts_with(header_for(entry))) return fail(Fault::kBadInput, path_of(item.number) + " is damaged");
  return entry;
}

// Returns the space taken. It may erase items that are on disk.
Result<uint64_t> Spool::write(uint64_t number, std::string_view entry) {
  const uint64_t bytes = in_blocks(kHeaderBytes + entry.size());
  if (!make_room(bytes)) {
    return fail(Fault::kTooLarge,
                fmt::format("a profile of {} bytes does not fit in the spool {}", entry.size(), folder_));
  }
  INGLE_TRY(write_file(path_of(number), header_for(entry).append(entry)));
  disk_bytes_ += bytes;
  return bytes;
}

// In a shortage the rest stays in memory.
void Spool::write_out_memory() {
  const auto first_in_memory = [this] {
    return std::find_if(items_.begin(), items_.end(), [](const Item& item) { return item.disk_bytes == 0; });
  };
  while (memory_bytes_ > 0) {
    const Item unwritten = *first_in_memory();  // A copy: writing may erase items, and so move the others.
    const Result<uint64_t> bytes = write(unwritten.number, unwritten.entry);
    if (!bytes && is_shortage(bytes.error())) return;
    const auto item = first_in_memory();
    if (!bytes) {
      count_drop(reason_to_drop(bytes.error()), bytes.error().message);
      erase(item);
      continue;
    }
    memory_bytes_ -= item->entry.size();
    std::string().swap(item->entry);
    item->disk_bytes = *bytes;
  }
}

// Drops the oldest files until `bytes` more fit, within the limit and on the disk. Drops none if that cannot help.
bool Spool::make_room(uint64_t bytes) {
  const uint64_t limit = std::min(max_disk_bytes_, disk_bytes_ + free_bytes(folder_).value_or(max_disk_bytes_));
  if (bytes > limit) return false;
  while (disk_bytes_ + bytes > limit) {
    erase(std::find_if(items_.begin(), items_.end(), [](const Item& item) { return item.disk_bytes != 0; }));
    count_drop("full",
               fmt::format("the spool {} is full at {} bytes, so its oldest profiles are dropped", folder_, limit));
  }
  return true;
}

Spool::Position Spool::erase(const Position& item) {
  if (item->disk_bytes != 0) remove_file(path_of(item->number));
  disk_bytes_ -= item->disk_bytes;
  memory_bytes_ -= item->entry.size();
  return items_.erase(item);
}

void Spool::count_drop(std::string_view reason, const std::string& explanation) {
  metrics_.add(kDropped, {{"reason", reason}});
  ++dropped_;
  if (steady_now() < next_warning_) return;
  next_warning_ = steady_now() + kTimeBetweenWarnings;
  log_warning(fmt::format("{} ({} lost so far)", explanation, dropped_));
}

void Spool::publish() const {
  metrics_.set(kProfiles, {}, static_cast<double>(items_.size()));
  metrics_.set(kBytes, {}, static_cast<double>(disk_bytes_));
}

}  // namespace ingle
