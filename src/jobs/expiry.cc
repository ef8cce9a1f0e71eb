#include "jobs/expiry.h"

#include <algorithm>

#include "base/log.h"
#include "query/archive.h"

namespace ingle {
namespace {

// The packs of no pin whose last profile starts before `time`.
Result<std::vector<PackRow>> packs_before(PackList& list, Nanos time) {
  INGLE_ASSIGN(const std::span<const PackRow> all, list.all());
  std::vector<PackRow> packs;
  for (const PackRow& pack : all) {
    if (pack.pin == kNoPin && pack.last_start < time) packs.push_back(pack);
  }
  return packs;
}

// The packs of one service and day.
struct Batch {
  std::map<TreeId, TreeRow> trees;
  std::vector<PackRow> packs;
};

// Nothing is kept of a pack that is damaged.
Result<std::string> archive_of(Store& store, const Batch& batch) {
  while (true) {
    const uint64_t damage = store.damage().reports();
    INGLE_ASSIGN(Snapshot snapshot, store.read());
    std::vector<Part> parts;
    for (const PackRow& pack : batch.packs) {
      Result<Part> part = snapshot.pack_part(batch.trees.at(pack.lines), pack);
      if (!part && part.error().fault != Fault::kInternal) return Failure(part.error());
      if (part) parts.push_back(std::move(*part));
    }
    Result<Query> query = Query::of_parts(store, std::move(snapshot), std::move(parts));
    Result<std::string> content = query ? encode_archive(*query) : Failure(query.error());
    if (content || store.damage().reports() == damage) return content;
  }
}

Status drop_batch(Store& store, const Batch& batch, bool for_size) {
  const Nanos day = round_down(batch.packs[0].first_start, kDay);
  Result<std::string> content =
      day >= store.now() - store.settings().history_retention ? archive_of(store, batch) : std::string();
  if (!content && content.error().fault == Fault::kUnavailable) return Failure(content.error());
  if (!content) log_warning("a day is dropped without its history: " + content.error().message);

  Nanos horizon = 0;
  for (const PackRow& pack : batch.packs) horizon = std::max(horizon, pack.last_start + 1);
  const auto change = [&](CatalogWriter& writer) -> Status {
    for (const PackRow& pack : batch.packs) INGLE_TRY(writer.remove_pack(pack.name));
    if (content && !content->empty())
      INGLE_TRY(writer.add_to_archive({batch.trees.begin()->second.service, day, *content}));
    if (for_size) INGLE_TRY(writer.raise_horizon(horizon));  // A resend would otherwise count in the archive twice.
    return writer.remove_unused_trees();
  };
  INGLE_TRY(store.change(change));
  if (for_size) store.refuse_starts_before(horizon);
  return {};
}

Status drop(Store& store, const std::vector<PackRow>& packs, bool for_size, Deadline& deadline) {
  if (packs.empty()) return {};
  const auto all_trees = store.catalog().ask([](CatalogReader& reader) { return reader.trees({}); });
  std::map<std::pair<Nanos, ServiceKey>, Batch> batches;
  for (const PackRow& pack : packs) {
    INGLE_ASSIGN(const TreeRow trees, find_trees(all_trees, pack.lines));
    Batch& batch = batches[{round_down(pack.first_start, kDay), trees.service}];
    batch.trees[pack.lines] = trees;
    batch.packs.push_back(pack);
  }
  for (const auto& [key, batch] : batches) {
    INGLE_TRY(deadline.check());
    INGLE_TRY(drop_batch(store, batch, for_size));
  }
  return {};
}

Result<bool> expire_archive(Store& store) {
  const Nanos oldest = store.now() - store.settings().history_retention - kDay;
  bool any = false;
  INGLE_TRY(store.catalog().ask([&](CatalogReader& reader) {
    return reader.scan_archive({}, {0, oldest}, [&](const ArchiveRow& /*row*/) {
      any = true;
      return Status();
    });
  }));
  if (any) INGLE_TRY(store.change([&](CatalogWriter& writer) { return writer.remove_archive_before(oldest); }));
  return any;
}

// The oldest packs that are together that large, or all that may go.
Result<std::vector<PackRow>> oldest_packs(Store& store, PackList& list, uint64_t bytes) {
  INGLE_ASSIGN(std::vector<PackRow> packs, packs_before(list, store.now() - kHour + 1));
  std::sort(packs.begin(), packs.end(), [](const PackRow& a, const PackRow& b) { return a.last_start < b.last_start; });
  size_t count = 0;
  for (uint64_t sum = 0; count < packs.size() && sum < bytes; ++count) sum += packs[count].bytes;
  packs.resize(count);
  return packs;
}

}  // namespace

Result<uint64_t> stored_bytes(Store& store, PackList& list) {
  INGLE_ASSIGN(const std::span<const PackRow> packs, list.all());
  uint64_t bytes = store.catalog().disk_bytes();
  for (const PackRow& pack : packs) bytes += pack.bytes;
  return bytes;
}

Result<bool> expire_by_age(Store& store, PackList& list, Deadline& deadline) {
  INGLE_ASSIGN(const std::vector<PackRow> packs, packs_before(list, store.now() - store.settings().retention));
  INGLE_TRY(drop(store, packs, false, deadline));
  INGLE_ASSIGN(const bool from_archive, expire_archive(store));
  return from_archive || !packs.empty();
}

// Packing and shrinking cost nothing that is stored, so they are tried first.
Result<bool> expire_by_size(Store& store, PackList& list, Packer& packer, Deadline& deadline) {
  const uint64_t limit = store.settings().retention_bytes;
  if (limit == 0) return false;
  INGLE_ASSIGN(uint64_t bytes, stored_bytes(store, list));
  if (bytes <= limit) return false;
  INGLE_ASSIGN(const std::vector<PackRow> droppable, oldest_packs(store, list, 1));
  if (droppable.empty()) return false;
  INGLE_TRY(packer.empty_head(deadline));
  while (true) {
    INGLE_TRY(store.catalog().shrink());
    INGLE_ASSIGN(bytes, stored_bytes(store, list));
    INGLE_ASSIGN(const std::vector<PackRow> packs, oldest_packs(store, list, bytes > limit ? bytes - limit : 0));
    if (packs.empty()) return true;
    INGLE_TRY(drop(store, packs, true, deadline));
  }
}

}  // namespace ingle
