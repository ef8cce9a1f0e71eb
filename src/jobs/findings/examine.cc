// One search of one service, by the same functions that answer /api/v1/changes and /api/v1/leaks.
#include <algorithm>

#include "jobs/findings/watcher.h"
#include "query/changes.h"
#include "query/leaks.h"
#include "report/changes.h"
#include "report/json.h"
#include "report/leaks.h"

namespace ingle {
namespace {

// Of each type, and of both types of leak together.
constexpr size_t kMostKept = 20;
// A list shows a leak with a small chart. The view of its evidence asks anew.
constexpr size_t kChartsOfLeak = 3;
// Enough to tell a leak from the day's cycle.
constexpr Nanos kLeakRange = 3 * kDay;

Selection selection_of(const ServiceKey& service, TimeRange range) {
  Selection selection{.tenant = service.tenant, .from = range.from, .to = range.to};
  selection.selector.matchers.push_back({std::string(kServiceLabel), service.name});
  return selection;
}

template <class Fill>
std::string details_of(Fill fill) {
  JsonWriter json;
  json.object([&] { fill(json); });
  return json.take();
}

// CPU time and allocated bytes. A service with neither gets the type that it is shown in by default.
Result<std::vector<std::string>> types_to_search(Query& query) {
  std::vector<std::string> names;
  for (const std::string_view wanted : {"cpu", "alloc_space"}) {
    for (const ProfileType& type : query.types()) {
      if (type.sample_type.name == wanted) names.push_back(short_name(type, query.types()));
    }
  }
  const bool is_listed = query.type().sample_type.name == "cpu" || query.type().profile_name == "memory";
  if (!query.types().empty() && !is_listed && query.type().sample_type.kind != Kind::kGauge)
    names.push_back(short_name(query.type(), query.types()));
  return names;
}

FindingRow row_of(const SearchKey& key, const std::string& type_name, const SampleType& type,
                  const FoundChange& change) {
  const bool is_cpu_time = type.name == "cpu" && type.unit == "nanoseconds";
  return {.search = key,
          .type = type_name,
          .unit = is_cpu_time ? "cores" : type.unit + "_per_second",
          .function = change.is_of_whole_service ? "(the whole service)" : change.function,
          .version = change.deploy ? change.deploy->to : "",
          .time = change.time,
          .size = is_cpu_time ? change.delta() / kSecond : change.delta(),
          .share = change.share,
          .details = details_of([&](JsonWriter& json) { write_change(json, change, type); })};
}

Result<Examination> examine_changes(Store& store, const SearchKey& key, TimeRange range, const Deadline& deadline) {
  Selection selection = selection_of(key.service, range);
  INGLE_ASSIGN(const std::vector<std::string> types, with_query(store, selection, deadline, types_to_search));
  Examination outcome{.history = {.message = "it has no profiles of time or allocations"}};
  for (const std::string& type : types) {
    selection.type = type;
    INGLE_ASSIGN(FoundChanges found, with_query(store, selection, deadline, search_changes));
    const SearchedHistory& history = found.history;
    if (history.have >= outcome.history.have)
      outcome.history = {history.have, history.need, history.enough() ? "" : history.message};
    found.changes.resize(std::min(found.changes.size(), kMostKept));
    for (const FoundChange& change : found.changes)
      outcome.findings.push_back(row_of(key, type, found.summary.type, change));
  }
  return outcome;
}

// The start of the service's last profile in `range`, or the end of the range if it has none.
Result<Nanos> last_start(CatalogReader& catalog, const ServiceKey& service, TimeRange range) {
  Nanos last = -1;
  INGLE_ASSIGN(const std::vector<TreeRow> all_trees, catalog.trees(service));
  for (const TreeRow& trees : all_trees) {
    INGLE_ASSIGN(const std::vector<PackRow> packs, catalog.packs(trees.ids.lines, kNoPin, range));
    for (const PackRow& pack : packs) last = std::max(last, pack.last_start);
    INGLE_TRY(catalog.scan_head(trees.ids.lines, range, [&](const HeadRow& row) {
      last = std::max(last, row.profile.timing.start);
      return Status();
    }));
  }
  return range.holds(last) ? last : range.to;
}

FindingRow row_of(const SearchKey& key, Leak leak, TimeRange range) {
  for (size_t i = kChartsOfLeak; i < leak.processes.size(); ++i) leak.processes[i].chart.clear();
  return {.search = key,
          .type = leak.type.name,
          .unit = leak.type.unit,
          .function = leak.place.function,
          .version = leak.new_in_version ? leak.first_version : "",
          .time = leak.time.to,
          .size = leak.growth_per_hour,
          .share = leak.share_per_hour,
          .details = details_of([&](JsonWriter& json) {
            write_leak(json, leak);
            json.key("searched").object([&] { write_range(json, range); });
          })};
}

// A leak that has ended needs no look.
Result<Examination> examine_leaks(Store& store, const SearchKey& key, TimeRange range, const Deadline& deadline) {
  INGLE_ASSIGN(const Nanos last,
               store.catalog().ask([&](CatalogReader& reader) { return last_start(reader, key.service, range); }));
  range.from = std::max(range.from, last - kLeakRange);
  INGLE_ASSIGN(LeakReport report, with_query(store, selection_of(key.service, range), deadline, find_leaks));
  const LeakHistory& history = report.history;
  Examination outcome{.history = {history.have, history.need, history.enough ? "" : history.message}};
  for (Leak& leak : report.leaks) {
    if (leak.active && outcome.findings.size() < kMostKept)
      outcome.findings.push_back(row_of(key, std::move(leak), range));
  }
  return outcome;
}

}  // namespace

Result<Examination> examine(Store& store, const SearchKey& key, TimeRange range, const Deadline& deadline) {
  return (key.kind == FindingKind::kChange ? examine_changes : examine_leaks)(store, key, range, deadline);
}

}  // namespace ingle
