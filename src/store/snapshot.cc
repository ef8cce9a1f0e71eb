#include "store/snapshot.h"

#include <fmt/core.h>

#include <tuple>

#include "base/log.h"
#include "store/pack.h"
#include "store/remote_reads.h"

namespace ingle {
namespace {

// Puts the file's name on a failure, and notes it if it is damage.
class Blame {
 public:
  Blame(Snapshot::Shared shared, std::string pack) : shared_(shared), pack_(std::move(pack)) {}

  template <class T>
  Result<T> operator()(Result<T> result) const {
    if (result) return result;
    const bool is_damage = result.error().fault == Fault::kInternal;
    result = in_context(shared_.shelf.place_of(pack_) + (is_damage ? " is damaged" : ""), std::move(result));
    if (is_damage) shared_.damage.add(pack_, result.error().message);
    return result;
  }

 private:
  Snapshot::Shared shared_;
  std::string pack_;
};

class BlamingReader : public PartReader {
 public:
  BlamingReader(std::unique_ptr<PartReader> reader, Blame blame)
      : reader_(std::move(reader)), blame_(std::move(blame)) {}

  Result<std::span<const ProfileRow>> profiles(uint32_t span, bool with_vectors) override {
    return blame_(reader_->profiles(span, with_vectors));
  }
  Result<std::string_view> rollup(const Rollup& rollup) override { return blame_(reader_->rollup(rollup)); }

 private:
  std::unique_ptr<PartReader> reader_;
  Blame blame_;
};

// It sets the fetching off if the index is not at hand.
Result<std::shared_ptr<const Index>> index_at_hand(Snapshot::Shared shared, const PackRow& pack) {
  return shared.cache.index(pack.name,
                            [&] { return read_pack_index(shared.shelf.with_patience(Patience::kNone), pack); });
}

// Whoever loads an index makes all others wait for it, a commit of uploads among them. So none is fetched meanwhile.
Result<std::shared_ptr<const Index>> index_of(Snapshot::Shared shared, const PackRow& pack) {
  Result<std::shared_ptr<const Index>> index = index_at_hand(shared, pack);
  if (!is_not_at_hand(index)) return index;
  INGLE_ASSIGN(Index fetched, read_pack_index(shared.shelf, pack));
  return shared.cache.index(pack.name, [&]() -> Result<Index> { return std::move(fetched); });
}

void prefetch_indexes(Snapshot::Shared shared, const std::vector<PackRow>& packs) {
  if (!shared.shelf.is_remote()) return;
  for (const PackRow& pack : packs) {
    if (!shared.damage.find(pack.name)) std::ignore = index_at_hand(shared, pack);
  }
}

std::function<void(const std::vector<Piece>&)> prefetcher(Shelf& shelf, const std::string& name) {
  if (!shelf.is_remote()) return nullptr;
  return [&shelf, name](const std::vector<Piece>& pieces) {
    std::vector<ByteRange> ranges;
    ranges.reserve(pieces.size());
    for (const Piece& piece : pieces) ranges.push_back({piece.offset, piece.size});
    shelf.prefetch(name, ranges);
  };
}

}  // namespace

void DamageList::add(const std::string& pack, const std::string& message) {
  const std::lock_guard lock(mutex_);
  if (!messages_.try_emplace(pack, message, steady_now()).second) return;
  ++reports_;
  log_warning(message);
}

std::optional<std::string> DamageList::find(const std::string& pack) const {
  const std::lock_guard lock(mutex_);
  const auto found = messages_.find(pack);
  return found == messages_.end() ? std::nullopt : std::optional(found->second.first);
}

size_t DamageList::size() const {
  const std::lock_guard lock(mutex_);
  return messages_.size();
}

void DamageList::forget_older_than(Nanos length) {
  const std::lock_guard lock(mutex_);
  std::erase_if(messages_, [&](const auto& entry) { return steady_now() - entry.second.second >= length; });
}

Result<Part> pack_part(Snapshot::Shared shared, const TreeRow& trees, const PackRow& pack) {
  if (const auto message = shared.damage.find(pack.name)) return fail(Fault::kInternal, *message);
  const Blame blame(shared, pack.name);
  INGLE_ASSIGN(const auto index, blame(index_of(shared, pack)));
  const auto open = [&shelf = shared.shelf, pack, index, blame]() -> Result<std::unique_ptr<PartReader>> {
    INGLE_ASSIGN(std::unique_ptr<PartReader> reader, blame(open_pack(shelf, pack, index)));
    return std::make_unique<BlamingReader>(std::move(reader), blame);
  };
  return Part{trees, index, pack, open, prefetcher(shared.shelf, pack.name)};
}

Result<Parts> Snapshot::parts(const ServiceKey& service, TimeRange range, std::optional<PinId> pin) {
  Parts parts;
  INGLE_ASSIGN(const std::vector<TreeRow> all_trees, catalog_->trees(service));
  std::map<TreeId, std::vector<PackRow>> packs;
  INGLE_TRY(catalog_->scan_packs(line_trees_of(all_trees), pin, range, [&](const PackRow& pack) {
    packs[pack.lines].push_back(pack);
    return Status();
  }));
  for (const auto& [lines, rows] : packs) prefetch_indexes(shared_, rows);
  std::vector<Part> heads;
  if (pin.value_or(kNoPin) == kNoPin) {
    INGLE_ASSIGN(heads, head_parts(*catalog_, all_trees, range));
  }
  for (size_t i = 0; i < all_trees.size(); ++i) {
    const TreeRow& trees = all_trees[i];
    for (const PackRow& pack : packs[trees.ids.lines]) {
      Result<Part> part = pack_part(trees, pack);
      if (!part && part.error().fault != Fault::kInternal) return Failure(part.error());
      if (part) parts.list.push_back(std::move(*part));
      if (part) continue;
      parts.damage.push_back(fmt::format("{}; its {} profile{} from {} to {} {} left out", part.error().message,
                                         pack.profiles, pack.profiles == 1 ? "" : "s", format_time(pack.first_start),
                                         format_time(pack.last_start), pack.profiles == 1 ? "is" : "are"));
    }
    if (!heads.empty() && !heads[i].index->spans.empty()) parts.list.push_back(std::move(heads[i]));
  }
  return parts;
}

Result<Part> Snapshot::pack_part(const TreeRow& trees, const PackRow& pack) {
  return ingle::pack_part(shared_, trees, pack);
}

Status Snapshot::keep_only_trees(std::initializer_list<TreeId> ids) {
  for (const TreeId id : ids) {
    INGLE_ASSIGN(kept_trees_[id], tree(id));
  }
  catalog_.reset();
  return {};
}

Result<StoredTree> Snapshot::tree(TreeId id) {
  if (!catalog_) return kept_trees_.at(id);
  INGLE_ASSIGN(Cache::Lease lease, shared_.cache.lease(id, *catalog_));
  lease.keep();
  return StoredTree{lease->builder().snapshot(), lease->function_nodes().prefix(), catalog_->era()};
}

}  // namespace ingle
