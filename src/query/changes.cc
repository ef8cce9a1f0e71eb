#include "query/changes.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analysis/time_ranges.h"
#include "base/text.h"
#include "compare/changes/search.h"
#include "query/stored_service.h"

namespace ingle {
namespace {

// Time and memory grow with the hours.
constexpr Nanos kLongestSearch = 42 * kDay;
constexpr Nanos kLongEnoughForRhythms = 2 * kDay;

using Slices = std::vector<const Slice*>;

std::map<std::string, Slices, std::less<>> slices_by_service(const Query& query) {
  const Matches& matches = query.matches();
  std::vector<Slices*> of_process(matches.processes.size());
  std::vector<bool> has_type;
  has_type.reserve(matches.shapes.size());
  for (const Shape* shape : matches.shapes) has_type.push_back(query.type().column_in(*shape).has_value());
  std::map<std::string, Slices, std::less<>> services;
  for (const Slice& slice : matches.slices) {
    if (!has_type[slice.shape]) continue;
    Slices*& own = of_process[slice.process];
    if (own == nullptr) own = &services[std::string(matches.processes[slice.process].value(kServiceLabel))];
    own->push_back(&slice);
  }
  return services;
}

// Returns whether any were dropped.
bool keep_latest(Slices& slices) {
  Nanos last = 0;
  for (const Slice* slice : slices) last = std::max(last, round_down(slice->digest().first_start, kHour));
  return std::erase_if(slices,
                       [&](const Slice* slice) { return slice->digest().first_start < last - kLongestSearch; }) > 0;
}

// The hours that have data. Of too few, no more than the time from the first data to the last.
Nanos history_in(const Slices& slices) {
  std::set<Nanos> hours;
  TimeRange all = {kMaxTime, 0};
  for (const Slice* slice : slices) {
    hours.insert(round_down(slice->digest().first_start, kHour));
    all = unite(all, {slice->digest().first_start, slice->digest().end});
  }
  const Nanos length = std::ssize(hours) * kHour;
  return length >= changes::kShortestHistory ? length : std::min(length, round_down(all.length(), kSecond));
}

std::string too_little(Nanos have) {
  return fmt::format("too little history to find changes: there is {}, and {} hours with profiles are needed",
                     have == 0 ? "none" : format_duration(have), changes::kShortestHistory / kHour);
}

Status search_one(StoredService& service, const std::string& name, const Timeline& levels,
                  std::vector<FoundChange>& out) {
  for (const Timeline::Line& line : levels.lines) {
    for (size_t i = 0; line.group == name && i < line.points.size(); ++i)
      service.facts().levels[line.points[i].time] = line.points[i].value;
  }
  INGLE_ASSIGN(std::vector<FoundChange> found, changes::search_service(service.facts(), service));
  for (FoundChange& change : found) {
    change.service = name;
    change.base.selector = change.target.selector = service.selector_text({});
    if (change.deploy) {
      change.base.selector = service.selector_text(change.deploy->from);
      change.target.selector = service.selector_text(change.deploy->to);
    }
    out.push_back(std::move(change));
  }
  return {};
}

void describe_history(FoundChanges& found) {
  SearchedHistory& history = found.history;
  history.message =
      history.enough() ? fmt::format("searched {} hours of history", history.have / kHour) : too_little(history.have);
  if (!history.enough()) found.summary.warnings.push_back(history.message);
  const auto has_deploy = [](const FoundChange& change) { return change.deploy.has_value(); };
  if (history.have < kLongEnoughForRhythms && !std::all_of(found.changes.begin(), found.changes.end(), has_deploy))
    found.summary.warnings.emplace_back("in less than two days of history, what happens every day looks like a change");
}

}  // namespace

Result<FoundChanges> search_changes(Query& query) {
  if (query.selection().at) return fail(Fault::kUsage, "at picks one moment, and does not go with a search over time");
  FoundChanges found{.history = {.need = changes::kShortestHistory}};
  Timeline levels;
  {
    INGLE_ASSIGN(const History history, query.history(query.type(), kServiceLabel));
    levels = timeline(history, kHour);
  }
  INGLE_ASSIGN(found.summary, query.summary(query.type()));
  INGLE_ASSIGN(const ScrapedRequests scraped, scraped_requests(query));
  auto services = slices_by_service(query);
  for (auto& [name, slices] : services) {
    std::vector<std::string>& warnings = found.summary.warnings;
    if (keep_latest(slices))
      warnings.push_back(
          fmt::format("only the last {} days of {} are searched", kLongestSearch / kDay, in_quotes(name)));
    const Nanos have = history_in(slices);
    found.history.have = std::max(found.history.have, have);
    if (have < changes::kShortestHistory) {
      if (services.size() > 1) warnings.push_back(in_quotes(name) + " has " + too_little(have));
      continue;
    }
    StoredService service(query, name, slices, scraped);
    INGLE_TRY(search_one(service, name, levels, found.changes));
  }
  std::stable_sort(found.changes.begin(), found.changes.end(), [](const FoundChange& a, const FoundChange& b) {
    return std::abs(a.delta()) > std::abs(b.delta());
  });
  describe_history(found);
  return found;
}

}  // namespace ingle
