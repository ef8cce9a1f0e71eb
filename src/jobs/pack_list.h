#pragma once

#include <optional>
#include <vector>

#include "store/store.h"

namespace ingle {

// The catalog's packs, for one round of the upkeep. They are listed again only after a Store::change().
class PackList {
 public:
  explicit PackList(Store& store) : store_(store) {}

  // The list lasts until the next call.
  Result<std::span<const PackRow>> all() {
    const uint64_t changes = store_.change_count();
    if (listed_at_ != changes) {
      INGLE_ASSIGN(packs_, store_.catalog().ask([](CatalogReader& reader) { return reader.all_packs(); }));
      listed_at_ = changes;
    }
    return std::span<const PackRow>(packs_);
  }

 private:
  Store& store_;
  std::vector<PackRow> packs_;
  std::optional<uint64_t> listed_at_;
};

}  // namespace ingle
