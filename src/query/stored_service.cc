#include "query/stored_service.h"

#include <algorithm>
#include <tuple>

#include "analysis/time_ranges.h"
#include "base/hash.h"
#include "query/metric_source.h"
#include "query/readings.h"
#include "store/shape_build.h"
#include "symbols/build_labels.h"

namespace ingle {
namespace {

constexpr std::string_view kBuildIdLabel = "build_id";
constexpr uint64_t kBytesPerPresence = 200;

std::vector<std::string_view> labels_of_builds() {
  std::vector<std::string_view> names(kVersionLabels.begin(), kVersionLabels.end());
  names.insert(names.end(), kCommitLabels.begin(), kCommitLabels.end());
  names.push_back(kBuildIdLabel);
  return names;
}

changes::Lineage lineage_of(const Labels& labels) {
  Labels lasting = labels;
  for (const std::string_view name : labels_of_builds()) lasting.erase(std::string(name));
  changes::Lineage lineage{ProcessTable::hash_of(lasting), ProcessTable::hash_of(lasting)};
  for (const char* name : {"instance", "hostname", "host", "node"}) {
    if (labels.contains(name)) lineage.host = hash_bytes(labels.at(name));
  }
  return lineage;
}

}  // namespace

Result<ScrapedRequests> scraped_requests(const Query& query) {
  INGLE_ASSIGN(const Matches scrapes, query.match_scrapes());
  const MetricSource source(scrapes, requests_metric());
  std::map<std::pair<uint64_t, Nanos>, std::pair<double, double>> sums;
  for (const Slice& slice : scrapes.slices) {
    if (source.columns[slice.shape].empty()) continue;
    const Reading reading = reading_of(slice, Kind::kCounter, source.columns[slice.shape][0].index);
    auto& [requests, seconds] = sums[{scrapes.processes[slice.process].hash(), round_down(reading.start, kHour)}];
    requests += reading.amount.rounded();
    seconds += to_seconds(reading.measured);
  }
  ScrapedRequests rates;
  for (const auto& [key, sum] : sums) rates.emplace_hint(rates.end(), key, sum.first / sum.second);
  return rates;
}

StoredService::StoredService(Query& query, std::string name, const std::vector<const Slice*>& slices,
                             const ScrapedRequests& scraped)
    : query_(query), name_(std::move(name)), memory_(query.store().query_memory()) {
  facts_.type = query.type().sample_type;
  const Period& period = query.matches().shapes[slices.back()->shape]->period;
  if (period.unit == facts_.type.unit) facts_.period = static_cast<double>(period.length);
  if (facts_.type.name == "samples") facts_.period = 1;
  choose_build_label(slices);
  note_processes(slices);
  note_presences(slices, scraped);
}

// The first that has several values.
void StoredService::choose_build_label(const std::vector<const Slice*>& slices) {
  const std::vector<MatchedProcess>& all = query_.matches().processes;
  std::set<uint32_t> own;
  for (const Slice* slice : slices) own.insert(slice->process);
  for (const std::string_view label : labels_of_builds()) {
    const std::string_view first = all[*own.begin()].value(label);
    has_build_label_ = std::any_of(own.begin(), own.end(), [&](uint32_t id) { return all[id].value(label) != first; });
    facts_.build_label = has_build_label_ ? label : kBuildIdLabel;
    if (has_build_label_) return;
  }
}

void StoredService::note_processes(const std::vector<const Slice*>& slices) {
  std::set<std::string> names;
  for (const Slice* slice : slices) {
    const MatchedProcess& process = query_.matches().processes[slice->process];
    if (!processes_.try_emplace(process.hash(), processes_.size()).second) continue;
    const Labels labels = process.table->labels(process.id);
    facts_.processes.push_back(lineage_of(labels));
    for (const auto& [name, value] : labels) names.insert(name);
  }
  label_names_.assign(names.begin(), names.end());
}

std::string_view StoredService::build_name(const MatchedProcess& process, const Shape& shape) const {
  return has_build_label_ ? process.value(facts_.build_label) : build_id_of(shape);
}

// A profile's own count of requests wins over a scraped one.
void StoredService::note_presences(const std::vector<const Slice*>& slices, const ScrapedRequests& scraped) {
  std::map<std::tuple<Nanos, uint32_t, uint32_t>, changes::Presence> all;
  for (const Slice* slice : slices) {
    const MatchedProcess& process = query_.matches().processes[slice->process];
    const std::string_view name = build_name(process, *query_.matches().shapes[slice->shape]);
    auto build = builds_.find(name);
    if (build == builds_.end()) build = builds_.emplace(facts_.builds.emplace_back(name), builds_.size()).first;
    const Digest& digest = slice->digest();
    changes::Presence one{processes_.at(process.hash()),
                          build->second,
                          {digest.first_start, digest.end},
                          to_seconds(reading_of(*slice, facts_.type.kind).measured)};
    if (const RequestCounts counts = slice->requests(); counts.profiles > 0) {
      one.requests = static_cast<double>(counts.sum) * digest.profiles / counts.profiles;
    } else if (const auto rate = scraped.find({process.hash(), one.hour()}); rate != scraped.end()) {
      one.requests = rate->second * one.seconds;
    }
    const auto [entry, is_new] = all.try_emplace({one.hour(), one.build, one.process}, one);
    if (is_new) continue;
    changes::Presence& sum = entry->second;
    sum = {one.process, one.build, unite(sum.time, one.time), sum.seconds + one.seconds,
           std::min(sum.requests, one.requests) < 0 ? -1 : sum.requests + one.requests};
  }
  for (const auto& [key, presence] : all) {
    const changes::Presence* last = facts_.presences.empty() ? nullptr : &facts_.presences.back();
    if (!has_build_label_ && last != nullptr && last->hour() == presence.hour() && last->build != presence.build)
      mixed_hours_.insert(presence.hour());
    facts_.presences.push_back(presence);
  }
}

Selector StoredService::own_selector() const {
  Selector selector = query_.selection().selector;
  if (selector.service() != name_) {
    std::erase_if(selector.matchers, [](const LabelMatcher& matcher) { return matcher.name == kServiceLabel; });
    selector.matchers.insert(selector.matchers.begin(), {std::string(kServiceLabel), name_});
  }
  return selector;
}

std::string StoredService::selector_text(std::optional<std::string_view> build) const {
  Selector selector = own_selector();
  if (build && has_build_label_) selector.matchers.push_back({facts_.build_label, std::string(*build)});
  const std::string& pin = query_.selection().pin;
  return (pin.empty() ? "" : "pin:" + pin) + selector.text();
}

Status StoredService::read(TimeRange hours, bool by_process, const Take& take) {
  for (Nanos from = hours.from; from < hours.to;) {
    const bool is_mixed = mixed_hours_.contains(from);
    Nanos to = by_process || mixed_hours_.empty() ? hours.to : from + kHour;
    while (to < hours.to && mixed_hours_.contains(to) == is_mixed) to += kHour;
    INGLE_TRY(scan({from, to}, by_process || is_mixed, take));
    from = to;
  }
  return {};
}

// A Query scans all that it has selected, so any less takes one of its own.
Status StoredService::scan(TimeRange hours, bool by_process, const Take& take) {
  Resolution resolution{Grain::kHours};
  if (has_build_label_) resolution.labels = {facts_.build_label};
  if (by_process) resolution.labels = label_names_;
  const ProfileType type = query_.type();
  const auto scan_with = [&](Query& query) {
    return query.scan({&type, 1}, resolution, [&](const Found& found) { return pass_on(query, found, take); });
  };
  Selection selection = query_.selection();
  const TimeRange range = query_.range();
  if (selection.selector.service() == name_ && hours.from <= range.from && hours.to >= range.to)
    return scan_with(query_);
  selection.selector = own_selector();
  selection.from = std::max(hours.from, range.from);
  selection.to = std::min(hours.to, range.to);
  INGLE_ASSIGN(Query narrower, Query::begin(query_.store(), selection, query_.deadline()));
  return scan_with(narrower);
}

Status StoredService::pass_on(Query& query, const Found& found, const Take& take) {
  const Portion& portion = found.portion;
  const auto build = builds_.find(build_name(found.process, portion.shape));
  const auto process = processes_.find(found.process.hash());
  const std::optional<size_t> column = query_.type().column_in(portion.shape);
  // It may have been uploaded since the search began.
  if (build == builds_.end() || process == processes_.end() || !column) return {};
  INGLE_ASSIGN(const Amounts* amounts, portion.vector.column(*column));
  const double scale =
      static_cast<double>(query.weight(portion, *column)) * (facts_.type.kind == Kind::kGauge ? to_seconds(1) : 1);
  nodes_.clear();
  values_.clear();
  for (const VectorReader::Group& group : portion.groups) {
    const auto nodes = portion.nodes.subspan(group.begin, group.end - group.begin);
    nodes_.insert(nodes_.end(), nodes.begin(), nodes.end());
    values_.resize(nodes_.size());
    const auto convert = [&, out = std::span(values_).last(nodes.size())](const auto& list) {
      for (size_t i = 0; i < out.size(); ++i) out[i] = static_cast<double>(list[group.begin + i]) * scale;
    };
    std::visit(convert, *amounts);
  }
  return take({found.tree, static_cast<uint64_t>(found.tree_id), nodes_, values_, round_down(found.start, kHour),
               build->second, process->second});
}

Status StoredService::allow(uint64_t bytes) {
  INGLE_TRY(query_.deadline().check());
  return memory_.grow_to(bytes + facts_.presences.size() * kBytesPerPresence + values_.capacity() * 2 * sizeof(double));
}

}  // namespace ingle
