#include "store/batch.h"

#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <tuple>

#include "base/text.h"
#include "base/work_memory.h"
#include "store/interning.h"
#include "store/shape_build.h"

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

// An upload, and what the catalog has that it may be a resend of.
struct Arrival {
  explicit Arrival(const Upload& arrived)
      : upload(arrived),
        series{upload.series.labels, with_build_id(shape_of(upload.series.name, upload.profile), upload)},
        description(encode_series(series)) {}

  HeadRow row() const { return {.series = description, .profile = {upload.timing, upload.body_hash, upload.requests}}; }

  const Upload& upload;
  Series series;
  std::string description;
  std::vector<int64_t> in_head;
  std::vector<PackRow> packs;  // Those that have room for its start.
};

// What a damaged pack held is lost to queries, so a resend of it is welcome.
Result<bool> is_in_packs(Snapshot::Shared shared, const std::vector<TreeRow>& all_trees, const Arrival& arrival) {
  for (const PackRow& pack : arrival.packs) {
    const auto trees = std::find_if(all_trees.begin(), all_trees.end(),
                                    [&](const TreeRow& row) { return row.ids.lines == pack.lines; });
    const Result<Part> part = pack_part(shared, *trees, pack);
    Result<bool> found = part ? pack_has(*part, arrival.series, arrival.row().profile) : Failure(part.error());
    if (found ? *found : found.error().fault != Fault::kInternal) return found;
  }
  return false;
}

// One service's share of a transaction. What an ask_ function asks must be answered before the next step.
class ServiceWriter {
 public:
  ServiceWriter(CatalogWriter& writer, Snapshot::Shared shared) : writer_(writer), shared_(shared) {}

  Status ask_for_trees(const ServiceKey& service) {
    INGLE_TRY(writer_.lock_service(service));
    return writer_.scan_trees(service, append_to(trees_));
  }

  Status ask_for_segments(const ServiceKey& service, const StoreSettings& settings, Nanos now) {
    if (trees_.empty() || now - trees_.back().functions_created > settings.retention / 2)
      return start_trees(service, {}, now);
    return lease_newest();
  }

  // The head comes first. A profile that another node moves meanwhile is then seen in one place at least.
  Status ask_for_copies(Arrival& arrival) {
    const std::vector<TreeId> lines = line_trees_of(trees_);
    const Nanos start = arrival.upload.timing.start;
    INGLE_TRY(writer_.find_in_head(lines, arrival.row(), append_to(arrival.in_head)));
    return writer_.scan_packs(lines, kNoPin, {start, start + 1}, append_to(arrival.packs));
  }

  enum class Full { kNeither, kLines, kBoth };

  Result<Full> full_trees(const ServiceKey& service, const StoreSettings& settings) {
    if (!lines().fits(functions().builder().size())) return damaged("the function tree of " + in_quotes(service.name));
    // Both must fit in memory, and under a retention by size, several times over. No size wraps around to the largest.
    const uint64_t most_nodes =
        std::min({settings.line_nodes, settings.memory_bytes / 1024, (settings.retention_bytes - 1) / 64});
    if (functions().builder().size().nodes >= 2 * most_nodes) return Full::kBoth;
    return lines().builder().size().nodes >= most_nodes ? Full::kLines : Full::kNeither;
  }

  Status replace_trees(const ServiceKey& service, Full full, Nanos now) {
    return start_trees(service, full == Full::kBoth ? std::nullopt : std::optional(trees_.back().ids.functions), now);
  }

  Result<Receipt> judge(const Arrival& arrival) const {
    if (!arrival.in_head.empty() || added_.contains(identity_of(arrival))) return Receipt::kResend;
    INGLE_ASSIGN(const bool is_packed, is_in_packs(shared_, trees_, arrival));
    return is_packed ? Receipt::kResend : Receipt::kStored;
  }

  Status add(const Arrival& arrival) {
    const EncodedProfile encoded = encode_upload(arrival.upload, lines(), functions());
    HeadRow row = arrival.row();
    row.profile.totals = encoded.totals;
    row.profile.vector = encoded.vector;
    added_.insert(identity_of(arrival));
    return writer_.add_to_head(trees_.back().ids.lines, row);
  }

  Status save() {
    INGLE_TRY(lines().save(writer_));
    return functions().save(writer_);
  }

  // Only while the trees hold nothing uncommitted. Without it they are thrown away when their leases end.
  void keep_trees() {
    if (lines_) lines_->keep();
    if (functions_) functions_->keep();
  }

  Status lease_newest() {
    INGLE_ASSIGN(Cache::Lease line_lease, shared_.cache.lease(trees_.back().ids.lines, writer_));
    lines_.emplace(std::move(line_lease));
    INGLE_ASSIGN(Cache::Lease function_lease, shared_.cache.lease(trees_.back().ids.functions, writer_));
    functions_.emplace(std::move(function_lease));
    return {};
  }

  // Only before anything is added, since the trees stay in memory as they are.
  void release_trees() {
    keep_trees();
    lines_.reset();
    functions_.reset();
  }

 private:
  using Identity = std::tuple<Nanos, uint64_t, std::string_view>;

  static Identity identity_of(const Arrival& arrival) {
    return {arrival.upload.timing.start, arrival.upload.body_hash, arrival.description};
  }

  LoggedTree& lines() { return **lines_; }
  LoggedTree& functions() { return **functions_; }

  Status start_trees(const ServiceKey& service, std::optional<TreeId> function_tree, Nanos now) {
    // A tree that takes no more is dropped from memory. Loaded again for reading, it needs no indexes.
    if (function_tree) functions_->keep();
    lines_.reset();
    functions_.reset();
    INGLE_ASSIGN(trees_.emplace_back(), writer_.add_trees(service, function_tree, now));
    return lease_newest();
  }

  CatalogWriter& writer_;
  Snapshot::Shared shared_;
  std::vector<TreeRow> trees_;  // The last takes new profiles.
  std::optional<Cache::Lease> lines_;
  std::optional<Cache::Lease> functions_;
  std::set<Identity> added_;
};

using Services = std::map<ServiceKey, ServiceWriter>;  // In the order in which they must be locked.

// Replaces the trees that are full. The services after such a one let go of theirs meanwhile, to keep the locks' order.
Status make_room(Services& services, const StoreSettings& settings, Nanos now) {
  for (auto& [key, service] : services) {
    INGLE_ASSIGN(const ServiceWriter::Full full, service.full_trees(key, settings));
    if (full == ServiceWriter::Full::kNeither) continue;
    const auto next = services.upper_bound(key);
    for (auto later = next; later != services.end(); ++later) later->second.release_trees();
    INGLE_TRY(service.replace_trees(key, full, now));
    for (auto later = next; later != services.end(); ++later) INGLE_TRY(later->second.lease_newest());
  }
  return {};
}

ServiceKey service_of(const Upload& upload) {
  return {upload.series.tenant, std::string(label_value(upload.series.labels, kServiceLabel))};
}

}  // namespace

// It takes three round trips, whatever the number of uploads: the locks and trees, all else that is read, and the
// writes.
Result<std::vector<Result<Receipt>>> commit_batch(Catalog& catalog, Snapshot::Shared shared,
                                                  const StoreSettings& settings, Nanos now,
                                                  std::span<const Upload* const> uploads, const Admit& admit) {
  INGLE_ASSIGN(const std::unique_ptr<CatalogWriter> writer, catalog.write());
  std::deque<Arrival> arrivals;
  Services services;
  for (const Upload* upload : uploads) {
    arrivals.emplace_back(*upload);
    services.try_emplace(service_of(*upload), *writer, shared);
  }
  const auto ask_for_trees = [&]() -> Status {
    for (auto& [key, service] : services) INGLE_TRY(service.ask_for_trees(key));
    return {};
  };
  INGLE_TRY(writer->together(ask_for_trees));

  // The horizon comes last. A pack that was dropped for its size is then seen, or else the horizon that it raised.
  Nanos horizon = 0;
  const auto ask_for_the_rest = [&]() -> Status {
    for (auto& [key, service] : services) INGLE_TRY(service.ask_for_segments(key, settings, now));
    for (Arrival& arrival : arrivals) INGLE_TRY(services.at(service_of(arrival.upload)).ask_for_copies(arrival));
    INGLE_ASSIGN(horizon, writer->horizon());
    return {};
  };
  INGLE_TRY(writer->together(ask_for_the_rest));
  INGLE_TRY(make_room(services, settings, now));

  std::vector<Result<Receipt>> receipts;
  for (const Arrival& arrival : arrivals) {
    ServiceWriter& service = services.at(service_of(arrival.upload));
    const Status admitted = admit(arrival.upload.timing, horizon);
    receipts.push_back(admitted ? service.judge(arrival) : Failure(admitted.error()));
    // Only here does it show how many nodes an upload adds.
    if (receipts.back() == Receipt::kStored) INGLE_TRY(metered([&] { return service.add(arrival); }));
  }
  for (auto& [key, service] : services) INGLE_TRY(service.save());
  INGLE_TRY(writer->commit());
  for (auto& [key, service] : services) service.keep_trees();
  return receipts;
}

Status fetch_for_commit(Catalog& catalog, Snapshot::Shared shared, const Upload& upload) {
  Arrival arrival(upload);
  std::vector<TreeRow> trees;
  INGLE_TRY(catalog.ask([&](CatalogReader& reader) -> Status {
    INGLE_ASSIGN(trees, reader.trees(service_of(upload)));
    const Nanos start = upload.timing.start;
    return reader.scan_packs(line_trees_of(trees), kNoPin, {start, start + 1}, append_to(arrival.packs));
  }));
  INGLE_TRY(is_in_packs(shared, trees, arrival));
  return {};
}

}  // namespace ingle
