#include "cluster/verify.h"

#include <algorithm>

#include "runs/sql/catalog.h"

namespace ingle::cluster {
namespace {

// Each tree is checked in a snapshot of its own, since what nodes unlist meanwhile is kept only for so long.
Result<Soundness> verify_store(Contents& cluster, const StepProgress& progress) {
  Soundness verdict;
  std::vector<TreeRow> all_trees;
  uint64_t bytes = 0;
  {
    INGLE_ASSIGN(Snapshot snapshot, cluster.read());
    INGLE_ASSIGN(all_trees, snapshot.catalog().trees({}));
    INGLE_ASSIGN(const std::vector<PackRow> packs, snapshot.catalog().all_packs());
    for (const PackRow& pack : packs) bytes += pack.bytes;
    verify_listing_of_packs(all_trees, packs, verdict);
  }
  uint64_t done = 0;
  const auto count = [&](const PackRow& pack) {
    progress("Checking packs", std::min(done += pack.bytes, bytes), bytes);
  };
  for (const TreeRow& trees : all_trees) {
    INGLE_ASSIGN(Snapshot snapshot, cluster.read());
    INGLE_ASSIGN(const std::vector<TreeRow> left, snapshot.catalog().trees(trees.service));
    const auto is_it = [&](const TreeRow& other) { return other.ids.lines == trees.ids.lines; };
    if (std::any_of(left.begin(), left.end(), is_it)) INGLE_TRY(verify_trees(snapshot, trees, verdict, count));
  }
  return verdict;
}

Status verify_binaries(BinaryShelf& shelf, const StepProgress& progress, std::vector<std::string>& faults) {
  const std::vector<StoredBinary> binaries = shelf.all();
  uint64_t bytes = 0;
  uint64_t done = 0;
  for (const StoredBinary& binary : binaries) bytes += binary.bytes;
  for (const StoredBinary& binary : binaries) {
    const Result<std::string> read = shelf.read(binary);
    if (!read && read.error().fault != Fault::kInternal) return Failure(read.error());
    if (!read) faults.push_back(read.error().message);
    progress("Checking binaries", done += binary.bytes, bytes);
  }
  return {};
}

}  // namespace

Result<ClusterVerdict> verify_cluster(Contents& cluster, const StepProgress& progress) {
  ClusterVerdict verdict;
  INGLE_ASSIGN(verdict.store, verify_store(cluster, progress));
  const auto of_runs = [&](uint64_t done, uint64_t total) { progress("Checking LNT runs", done, total); };
  INGLE_ASSIGN(verdict.runs, runs::verify(*runs::catalog_in(cluster.database()), cluster.blobs(), of_runs));
  INGLE_TRY(cluster.binaries().refresh());
  INGLE_TRY(verify_binaries(cluster.binaries(), progress, verdict.store.faults));
  return verdict;
}

}  // namespace ingle::cluster
