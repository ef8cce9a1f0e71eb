#include "store/catalog.h"

namespace ingle {

Result<std::vector<TreeRow>> CatalogReader::trees(const ServiceKey& service) {
  std::vector<TreeRow> rows;
  INGLE_TRY(together([&] { return scan_trees(service, append_to(rows)); }));
  return rows;
}

Result<std::vector<PackRow>> CatalogReader::packs(TreeId lines, std::optional<PinId> pin, TimeRange range) {
  std::vector<PackRow> rows;
  INGLE_TRY(together([&] { return scan_packs({&lines, 1}, pin, range, append_to(rows)); }));
  return rows;
}

Result<std::vector<TreeRow>> CatalogWriter::lock_trees(const ServiceKey& service) {
  INGLE_TRY(lock_service(service));
  return trees(service);
}

Status CatalogWriter::check_era(uint64_t read_in) const {
  if (era() == read_in) return {};
  return fail(Fault::kUnavailable, "the database has been restarted or replaced meanwhile");
}

std::vector<TreeId> line_trees_of(std::span<const TreeRow> trees) {
  std::vector<TreeId> ids;
  for (const TreeRow& row : trees) ids.push_back(row.ids.lines);
  return ids;
}

}  // namespace ingle
