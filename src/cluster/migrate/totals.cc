#include "cluster/migrate/totals.h"

#include <fmt/core.h>

#include <cmath>

#include "base/text.h"

namespace ingle::cluster {
namespace {

void add_part(const Part& part, const std::string& pin, StoredTotals& totals) {
  const Index& index = *part.index;
  std::vector<std::vector<StoredTotal*>> by_shape;
  for (const Shape& shape : index.shapes) {
    by_shape.emplace_back();
    for (const SampleType& type : shape.types)
      by_shape.back().push_back(&totals[{part.trees.service, pin, shape.name, type}]);
  }
  for (uint32_t span = 0; span < index.spans.size(); ++span) {
    const Digest& digest = index.digests[span];
    size_t column = 0;
    for (StoredTotal* total : by_shape[index.series[index.spans[span].series].shape]) {
      const Sum& amount = index.digests.amount(digest, column++);
      total->profiles += digest.profiles;
      total->amount.add(amount);
      total->intervals.add(digest.intervals);
      total->magnitude += std::abs(amount.fractions());
    }
  }
}

bool are_equal(const StoredTotal& a, const StoredTotal& b) {
  const double x = a.amount.fractions();
  const double y = b.amount.fractions();
  return a.profiles == b.profiles && a.amount.integers() == b.amount.integers() &&
         a.intervals.integers() == b.intervals.integers() &&
         (std::isfinite(x) ? std::abs(x - y) <= 1e-9 * a.magnitude : !std::isfinite(y));
}

}  // namespace

Result<StoredTotals> totals_of(Contents& contents, const std::set<std::string>& packs_left_out,
                               const std::function<void(uint64_t, uint64_t)>& progress) {
  INGLE_ASSIGN(Snapshot snapshot, contents.read());
  CatalogReader& catalog = snapshot.catalog();
  INGLE_ASSIGN(const std::vector<TreeRow> all_trees, catalog.trees({}));
  INGLE_ASSIGN(const std::vector<PackRow> all_packs, catalog.all_packs());
  uint64_t bytes = 0;
  uint64_t done = 0;
  for (const PackRow& pack : all_packs) bytes += pack.bytes;

  StoredTotals totals;
  for (const TreeRow& trees : all_trees) {
    INGLE_ASSIGN(const Part head, head_part(catalog, trees, {0, kMaxTime}));
    add_part(head, "", totals);
    INGLE_ASSIGN(const std::vector<PinRow> pins, catalog.pins(trees.service.tenant));
    std::map<PinId, std::string> pin_names;
    for (const PinRow& pin : pins) pin_names[pin.id] = pin.name;
    INGLE_ASSIGN(const std::vector<PackRow> packs, catalog.packs(trees.ids.lines, {}, {0, kMaxTime}));
    for (const PackRow& pack : packs) {
      progress(done += pack.bytes, bytes);
      if (packs_left_out.contains(pack.name)) continue;
      INGLE_ASSIGN(const Part part, snapshot.pack_part(trees, pack));
      add_part(part, pin_names[pack.pin], totals);
    }
  }
  return totals;
}

Status compare_totals(const StoredTotals& of_folder, const StoredTotals& of_cluster) {
  const auto total_in = [](const StoredTotals& totals, const TotalKey& key) {
    return totals.contains(key) ? totals.at(key) : StoredTotal();
  };
  for (const StoredTotals* side : {&of_folder, &of_cluster}) {
    for (const auto& [key, unused] : *side) {
      const StoredTotal here = total_in(of_folder, key);
      const StoredTotal there = total_in(of_cluster, key);
      if (are_equal(here, there)) continue;
      return fail(Fault::kCheckFailed,
                  fmt::format("the totals of {} of service {} of tenant {}{} differ: {} in {} profiles in the folder, "
                              "and {} in {} in the cluster",
                              in_quotes(key.type.name), in_quotes(key.service.name), in_quotes(key.service.tenant),
                              key.pin.empty() ? "" : " in pin " + in_quotes(key.pin), here.amount.rounded(),
                              here.profiles, there.amount.rounded(), there.profiles));
    }
  }
  return {};
}

}  // namespace ingle::cluster
