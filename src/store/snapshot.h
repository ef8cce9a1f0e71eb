#pragma once

#include <memory>
#include <vector>

#include "store/cache.h"
#include "store/part.h"

namespace ingle {

// A tree, with every node that the profiles in one snapshot refer to.
struct StoredTree {
  CallTree tree;
  Prefix<NodeId> function_nodes;  // Of a line tree, by node. Those of later profiles may be past the function tree.
  uint64_t era = 0;               // The catalog's. In another, the same id may be another tree's.
};

// The packs that were found damaged. They are left out until they are forgotten, and then tried again. Thread-safe.
class DamageList {
 public:
  // Only the first report of a pack is kept, and logged.
  void add(const std::string& pack, const std::string& message);
  std::optional<std::string> find(const std::string& pack) const;
  size_t size() const;
  // Grows with each pack that is added.
  uint64_t reports() const { return reports_; }
  void forget_older_than(Nanos length);

 private:
  std::atomic<uint64_t> reports_ = 0;
  mutable std::mutex mutex_;
  std::map<std::string, std::pair<std::string, Nanos>> messages_;
};

// What was found for a question. Nothing of a damaged pack is in it.
struct Parts {
  std::vector<Part> list;
  std::vector<std::string> damage;  // A message for each such pack, which names its file.
};

// One consistent view of the store. For one thread, and no longer than the store lives.
class Snapshot {
 public:
  struct Shared {
    Shelf& shelf;
    Cache& cache;
    DamageList& damage;
  };

  // No pack that `catalog` lists is removed while `hold` lives.
  Snapshot(std::unique_ptr<CatalogReader> catalog, Shared shared, std::shared_ptr<void> hold)
      : hold_(std::move(hold)), catalog_(std::move(catalog)), shared_(shared) {}

  CatalogReader& catalog() { return *catalog_; }

  // The parts that may have profiles that start in `range`. An empty service name means all. No `pin` means the
  // parts of all the pins and of none, so that a profile may be in several.
  Result<Parts> parts(const ServiceKey& service, TimeRange range, std::optional<PinId> pin = kNoPin);

  // Damage is noted, here and later in reading, and the failure then names the file.
  Result<Part> pack_part(const TreeRow& trees, const PackRow& pack);

  Result<StoredTree> tree(TreeId id);

  // For long work on packs alone, during which an open transaction would make the catalog's log grow: takes these
  // trees, and lets go of the catalog. Only tree(), for one of them, and pack_part() may be called afterwards.
  Status keep_only_trees(std::initializer_list<TreeId> ids);

 private:
  std::shared_ptr<void> hold_;
  std::unique_ptr<CatalogReader> catalog_;
  Shared shared_;
  std::map<TreeId, StoredTree> kept_trees_;
};

// The same as Snapshot::pack_part(), for a writer.
Result<Part> pack_part(Snapshot::Shared shared, const TreeRow& trees, const PackRow& pack);

}  // namespace ingle
