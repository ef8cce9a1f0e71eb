#include "jobs/findings/listing.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "base/metrics.h"
#include "profile/tenant.h"

namespace ingle {
namespace {

constexpr Metric kCount{"ingle_findings", Metric::kGauge, "Findings that are not dismissed, listed below or not."};
constexpr Metric kChangeSize{"ingle_change_size", Metric::kGauge, "A step in a function, in the unit of its label."};
constexpr Metric kChangeShare{"ingle_change_ratio", Metric::kGauge, "That step as a part of its whole service."};
constexpr Metric kChangeTime{"ingle_change_timestamp_seconds", Metric::kGauge, "When that step happened."};
constexpr Metric kLeakSize{"ingle_leak_growth", Metric::kGauge,
                           "What a function adds to one process in an hour, in the unit of its label."};
constexpr Metric kLeakShare{"ingle_leak_growth_ratio", Metric::kGauge, "That growth as a part of the whole process."};
constexpr Metric kLeakTime{"ingle_leak_timestamp_seconds", Metric::kGauge, "When that leak was last seen."};

constexpr size_t kMostOfSearch = 5;
constexpr size_t kMostOfTenant = 200;
constexpr size_t kMostInAll = 2000;
constexpr size_t kLongestLabel = 200;

auto rank_of(const FindingRow& row) {
  const bool is_change = row.search.kind == FindingKind::kChange;
  const bool is_cpu = row.unit == "cores";
  return std::tuple(is_change, row.size < 0, !is_cpu, -std::abs(is_cpu ? row.size : row.share),
                    std::string_view(row.id));
}

// It ends between two characters.
std::string_view cut_short(std::string_view text) {
  size_t end = std::min(text.size(), kLongestLabel);
  while (end > 0 && end < text.size() && (static_cast<uint8_t>(text[end]) & 0xC0) == 0x80) --end;
  return text.substr(0, end);
}

void add_series(Metrics& metrics, const FindingRow& row) {
  const bool is_change = row.search.kind == FindingKind::kChange;
  const Metrics::Labels labels = {{"tenant", tenant_in_metrics(row.search.service.tenant)},
                                  {"service_name", cut_short(row.search.service.name)},
                                  {"type", cut_short(row.type)},
                                  {"unit", cut_short(row.unit)},
                                  {"function", cut_short(row.function)},
                                  {"since_version", cut_short(row.version)},
                                  {"id", row.id}};
  metrics.set(is_change ? kChangeSize : kLeakSize, labels, row.size);
  metrics.set(is_change ? kChangeShare : kLeakShare, labels, row.share);
  metrics.set(is_change ? kChangeTime : kLeakTime, labels, std::floor(to_seconds(row.time)));
}

}  // namespace

void rank_findings(std::vector<FindingRow>& rows, Nanos oldest) {
  std::erase_if(rows, [&](const FindingRow& row) { return !row.is_current || row.time < oldest; });
  std::sort(rows.begin(), rows.end(), [](const FindingRow& a, const FindingRow& b) { return rank_of(a) < rank_of(b); });
}

// Where there are too many, each service's first goes before any service's second.
std::string finding_metrics(const std::vector<FindingRow>& ranked) {
  Metrics metrics;
  for (const FindingKind kind : kFindingKinds) metrics.set(kCount, {{"kind", kind_name(kind)}}, 0);
  std::map<SearchKey, size_t> places;
  std::multimap<size_t, const FindingRow*> by_place;
  for (const FindingRow& row : ranked) {
    if (row.dismissal) continue;
    metrics.add(kCount,
                {{"tenant", tenant_in_metrics(row.search.service.tenant)}, {"kind", kind_name(row.search.kind)}});
    if (const size_t place = places[row.search]++; place < kMostOfSearch) by_place.emplace(place, &row);
  }
  std::map<std::string_view, size_t> of_tenant;
  size_t listed = 0;
  for (const auto& [place, row] : by_place) {
    if (++of_tenant[row->search.service.tenant] > kMostOfTenant) continue;
    if (++listed > kMostInAll) break;
    add_series(metrics, *row);
  }
  return metrics.text();
}

}  // namespace ingle
