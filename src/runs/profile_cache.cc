#include "runs/profile_cache.h"

#include <fmt/core.h>

#include "base/log.h"
#include "runs/limits.h"

namespace ingle::runs {
namespace {

constexpr Metric kExpansions{"ingle_lnt_expansions_total", Metric::kCounter,
                             "Blobs of LNT profiles that were expanded, to be re-packed."};

constexpr int64_t kEntryBytes = 1024;
constexpr Nanos kRetrySavingAfter = 10 * kSecond;

// The blob's own, which trying again cannot mend.
bool is_lasting(const Error& error) { return error.fault == Fault::kBadInput || error.fault == Fault::kTooLarge; }

int64_t memory_of(const lnt::Index& index) {
  size_t bytes = index.disassembly_format.size();
  for (const lnt::Total& total : index.counters) bytes += sizeof total + total.name.size();
  for (const lnt::Function& function : index.functions) {
    bytes += sizeof function + function.name.size();
    for (const lnt::Counter& counter : function.counters) bytes += sizeof counter + counter.name.size();
  }
  return static_cast<int64_t>(bytes);
}

}  // namespace

ProfileCache::ProfileCache(Catalog& catalog, Shelf& shelf, BlobFiles& files, Metrics& metrics)
    : catalog_(catalog), shelf_(shelf), files_(files), metrics_(metrics), expanding_(kHeavyTasksAtOnce) {
  metrics_.add(kExpansions, {}, 0);
}

// The row may be older than the copy, and another thread's new copy may be damaged in turn.
template <class Read>
std::invoke_result_t<Read, lnt::ReadRange> ProfileCache::read_packed(const ProfileRow& profile, Read read) {
  constexpr int kTries = 3;
  Copy copy{profile.packed_file, profile.packed_bytes};
  for (int tries = 1;; ++tries) {
    if (copy.memory || !copy.file.empty()) {
      const Result<lnt::ReadRange> ranges = open(copy);
      auto result = ranges ? read(*ranges) : Failure(ranges.error());
      if (result || result.error().fault != Fault::kInternal || tries == kTries) return result;
    }
    INGLE_ASSIGN(copy, sound_copy(profile, copy.file));
  }
}

Result<std::shared_ptr<const lnt::Index>> ProfileCache::index(const ProfileRow& profile) {
  const std::shared_ptr<Entry> entry = entry_of(profile.uuid);
  const std::lock_guard lock(entry->index_mutex);
  if (entry->index) return *entry->index;
  Result<lnt::Index> index = load_index(profile);
  if (!index && !is_lasting(index.error())) return Failure(index.error());
  if (!index) return entry->index.emplace(Failure(index.error()));
  charge(profile.uuid, *entry, memory_of(*index));
  return entry->index.emplace(std::make_shared<const lnt::Index>(std::move(*index)));
}

Result<lnt::Index> ProfileCache::load_index(const ProfileRow& profile) {
  if (profile.form != BlobForm::kVersion2) return read_packed(profile, &lnt::read_packed_index);
  INGLE_ASSIGN(const std::string blob, read_blob(shelf_, profile));
  return lnt::read_index(blob, {.max_model_bytes = kCacheBytes});
}

Result<std::optional<lnt::Document>> ProfileCache::function(const ProfileRow& profile, std::string_view name) {
  return read_packed(profile, [&](const lnt::ReadRange& read) { return lnt::read_packed_function(read, name); });
}

Status ProfileCache::repack(const ProfileRow& profile) {
  INGLE_TRY(sound_copy(profile, ""));
  return {};
}

Result<lnt::ReadRange> ProfileCache::open(const Copy& copy) {
  if (copy.memory) return lnt::ranges_of(*copy.memory);
  INGLE_ASSIGN(const std::shared_ptr<ShelfReader> reader, shelf_.open(copy.file));
  return lnt::ReadRange([reader, end = copy.file_bytes](uint64_t offset, uint64_t size, std::string& bytes) -> Status {
    if (offset > end || size > end - offset) return fail(Fault::kInternal, "its re-packed copy is damaged");
    return reader->read(offset, size, bytes);
  });
}

// One that is not `damaged_file`. It is made only if there is none.
Result<ProfileCache::Copy> ProfileCache::sound_copy(const ProfileRow& profile, const std::string& damaged_file) {
  const std::shared_ptr<Entry> entry = entry_of(profile.uuid);
  const std::lock_guard lock(entry->copy_mutex);
  if (entry->failure) return Failure(*entry->failure);
  INGLE_ASSIGN(const ProfileRow latest, catalog_.any_profile(profile.uuid));
  if (!entry->unsaved) {
    if (!latest.packed_file.empty() && latest.packed_file != damaged_file)
      return Copy{latest.packed_file, latest.packed_bytes};
    Result<std::string> packed = expand(latest);
    if (!packed && is_lasting(packed.error())) entry->failure = packed.error();
    if (!packed) return Failure(packed.error());
    entry->unsaved = std::make_shared<const std::string>(std::move(*packed));
    entry->next_try_to_save = 0;
  } else {
    charge(profile.uuid, *entry, -static_cast<int64_t>(entry->unsaved->size()));
  }
  if (steady_now() >= entry->next_try_to_save) {
    Result<Copy> saved = save(latest, *entry->unsaved);
    if (saved || saved.error().fault == kNotStored) {
      entry->unsaved.reset();
      return saved;
    }
    if (entry->next_try_to_save == 0)
      log_warning(fmt::format("profile {} is kept re-packed in memory only: {}", profile.uuid, saved.error().message));
    entry->next_try_to_save = steady_now() + kRetrySavingAfter;
  }
  charge(profile.uuid, *entry, static_cast<int64_t>(entry->unsaved->size()));
  return Copy{.memory = entry->unsaved};
}

Result<std::string> ProfileCache::expand(const ProfileRow& profile) {
  const auto turn = expanding_.take();
  INGLE_ASSIGN(const std::string blob, read_blob(shelf_, profile));
  metrics_.add(kExpansions);
  INGLE_ASSIGN(const lnt::Expanded expanded, lnt::Expanded::of(blob));
  return lnt::repack(expanded);
}

// It takes the place of the copy that the row names.
Result<ProfileCache::Copy> ProfileCache::save(ProfileRow profile, const std::string& packed) {
  BlobFiles::Draft draft(files_, BlobFiles::kPacked);
  INGLE_TRY(draft.write({&packed, 1}));
  const std::string old_file = std::exchange(profile.packed_file, draft.name());
  profile.packed_bytes = packed.size();
  INGLE_TRY(catalog_.set_packed_file(profile));
  draft.keep();
  if (!old_file.empty()) files_.remove({old_file});
  return Copy{profile.packed_file, profile.packed_bytes};
}

std::shared_ptr<ProfileCache::Entry> ProfileCache::entry_of(const std::string& uuid) {
  std::unique_lock lock(mutex_);
  if (const auto found = entries_.find(uuid); found != entries_.end()) {
    by_use_.splice(by_use_.end(), by_use_, found->second->place);
    return found->second;
  }
  std::list<std::string> place = {uuid};
  std::shared_ptr<Entry> entry = entries_.emplace(uuid, std::make_shared<Entry>()).first->second;
  entry->place = place.begin();
  by_use_.splice(by_use_.end(), place);
  lock.unlock();
  charge(uuid, *entry, kEntryBytes);
  return entry;
}

// Then drops what is over the budget. An entry that is in use stays, since others may come to share its work.
void ProfileCache::charge(const std::string& uuid, Entry& entry, int64_t bytes) {
  const std::lock_guard lock(mutex_);
  const auto found = entries_.find(uuid);
  if (found == entries_.end() || found->second.get() != &entry) return;
  entry.bytes += bytes;
  bytes_ += bytes;
  for (auto place = by_use_.begin(); bytes_ > kCacheBytes && place != by_use_.end();) {
    const auto oldest = entries_.find(*place++);
    if (oldest->second.use_count() > 1) continue;
    bytes_ -= oldest->second->bytes;
    by_use_.erase(oldest->second->place);
    entries_.erase(oldest);
  }
}

void ProfileCache::forget(const std::string& uuid) {
  const std::lock_guard lock(mutex_);
  const auto found = entries_.find(uuid);
  if (found == entries_.end()) return;
  bytes_ -= found->second->bytes;
  by_use_.erase(found->second->place);
  entries_.erase(found);
}

}  // namespace ingle::runs
