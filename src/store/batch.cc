#include "store/batch.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "store/interning.h"

namespace ingle {
namespace {

// Whether the pack has a profile of that series with the same start and body.
Result<bool> pack_has(const Part& part, const Series& series, const ProfileRow& profile) {
  const Index& index = *part.index;
  const uint64_t process = ProcessTable::hash_of(series.labels);
  const auto entry = std::find_if(index.series.begin(), index.series.end(), [&](const Index::SeriesEntry& known) {
    return index.processes.hash(known.process) == process && index.shapes[known.shape] == series.shape;
  });
  const auto id = static_cast<uint32_t>(entry - index.series.begin());
  const auto first =
      std::partition_point(index.spans.begin(), index.spans.end(), [&](const Span& s) { return s.series < id; });
  for (auto span = static_cast<uint32_t>(first - index.spans.begin());
       span < index.spans.size() && index.spans[span].series == id; ++span) {
    if (!index.digests[span].may_start_in({profile.timing.start, profile.timing.start + 1})) continue;
    INGLE_ASSIGN(const std::unique_ptr<PartReader> reader, part.open());
    INGLE_ASSIGN(const std::span<const ProfileRow> rows, reader->profiles(span, false));
    for (const ProfileRow& row : rows) {
      if (row.timing.start == profile.timing.start && row.body_hash == profile.body_hash) return true;
    }
  }
  return false;
}

// One service's share of a transaction.
class ServiceWriter {
 public:
  ServiceWriter(CatalogWriter& writer, Snapshot::Shared shared) : writer_(writer), shared_(shared) {}

  Status begin(const ServiceKey& service, const StoreSettings& settings, Nanos now) {
    INGLE_ASSIGN(trees_, writer_.lock_trees(service));
    if (trees_.empty() || now - trees_.back().functions_created > settings.retention / 2)
      return start_trees(service, {}, now);
    INGLE_TRY(lease_newest());
    // Both must fit in memory, and under a retention by size, several times over. No size wraps around to the largest.
    const uint64_t most_nodes =
        std::min({settings.line_nodes, settings.memory_bytes / 1024, (settings.retention_bytes - 1) / 64});
    if (functions().builder().size().nodes >= 2 * most_nodes) return start_trees(service, {}, now);
    if (lines().builder().size().nodes >= most_nodes) return start_trees(service, trees_.back().ids.functions, now);
    return {};
  }

  Result<Receipt> add(const Upload& upload) {
    const Series series{upload.series.labels, shape_of(upload.series.name, upload.profile)};
    const std::string description = encode_series(series);
    HeadRow row{.series = description, .profile = {upload.timing, upload.body_hash, upload.requests}};
    INGLE_ASSIGN(const bool known, has(series, row));
    if (known) return Receipt::kResend;
    const EncodedProfile encoded = encode_upload(upload, lines(), functions());
    row.profile.totals = encoded.totals;
    row.profile.vector = encoded.vector;
    INGLE_TRY(writer_.add_to_head(trees_.back().ids.lines, row));
    return Receipt::kStored;
  }

  Status save() {
    INGLE_TRY(lines().save(writer_));
    return functions().save(writer_);
  }

  // Call it after the commit. Otherwise the trees are thrown away.
  void keep_trees() {
    if (lines_) lines_->keep();
    if (functions_) functions_->keep();
  }

 private:
  LoggedTree& lines() { return **lines_; }
  LoggedTree& functions() { return **functions_; }

  Status lease_newest() {
    INGLE_ASSIGN(Cache::Lease line_lease, shared_.cache.lease(trees_.back().ids.lines, writer_));
    INGLE_ASSIGN(Cache::Lease function_lease, shared_.cache.lease(trees_.back().ids.functions, writer_));
    if (!line_lease->fits(function_lease->builder().size()))
      return damaged("the function tree of " + in_quotes(trees_.back().service.name));
    lines_.emplace(std::move(line_lease));
    functions_.emplace(std::move(function_lease));
    return {};
  }

  Status start_trees(const ServiceKey& service, std::optional<TreeId> function_tree, Nanos now) {
    // A tree that takes no more is dropped from memory. Loaded again for reading, it needs no indexes.
    if (function_tree) functions_->keep();
    lines_.reset();
    functions_.reset();
    INGLE_ASSIGN(trees_.emplace_back(), writer_.add_trees(service, function_tree, now));
    return lease_newest();
  }

  // What a damaged pack held is lost to queries, so a resend of it is welcome.
  Result<bool> has(const Series& series, const HeadRow& row) {
    const Nanos start = row.profile.timing.start;
    for (const TreeRow& trees : trees_) {
      INGLE_ASSIGN(const bool in_head, writer_.head_has(trees.ids.lines, row));
      if (in_head) return true;
      INGLE_ASSIGN(const std::vector<PackRow> packs, writer_.packs(trees.ids.lines, kNoPin, {start, start + 1}));
      for (const PackRow& pack : packs) {
        const Result<Part> part = pack_part(shared_, trees, pack);
        Result<bool> found = part ? pack_has(*part, series, row.profile) : Failure(part.error());
        if (found ? *found : found.error().fault != Fault::kInternal) return found;
      }
    }
    return false;
  }

  CatalogWriter& writer_;
  Snapshot::Shared shared_;
  std::vector<TreeRow> trees_;  // The last takes new profiles.
  std::optional<Cache::Lease> lines_;
  std::optional<Cache::Lease> functions_;
};

ServiceKey service_of(const Upload& upload) {
  return {upload.series.tenant, std::string(label_value(upload.series.labels, kServiceLabel))};
}

}  // namespace

Result<std::vector<Receipt>> commit_batch(Catalog& catalog, Snapshot::Shared shared, const StoreSettings& settings,
                                          Nanos now, std::span<const Upload* const> uploads) {
  INGLE_ASSIGN(const std::unique_ptr<CatalogWriter> writer, catalog.write());

  // Services are locked in sorted order, so that writers on several machines cannot wait for each other in a circle.
  std::map<ServiceKey, ServiceWriter> services;
  for (const Upload* upload : uploads) services.try_emplace(service_of(*upload), *writer, shared);
  for (auto& [key, service] : services) INGLE_TRY(service.begin(key, settings, now));

  std::vector<Receipt> receipts(uploads.size());
  for (size_t i = 0; i < uploads.size(); ++i) {
    INGLE_ASSIGN(receipts[i], services.at(service_of(*uploads[i])).add(*uploads[i]));
  }
  for (auto& [key, service] : services) INGLE_TRY(service.save());
  INGLE_TRY(writer->commit());
  for (auto& [key, service] : services) service.keep_trees();
  return receipts;
}

}  // namespace ingle
