#include "query/part_timeline.h"

#include <algorithm>
#include <set>

#include "query/readings.h"

namespace ingle {
namespace {

// With a place for each of the query's processes, and a reading of no amount for each of their profiles.
Result<History> blank_history(Query& query, const std::string& group_by, MemoryLoan& loan) {
  History blank{query.type().sample_type.kind, query.range()};
  for (const MatchedProcess& process : query.matches().processes)
    blank.processes.push_back({std::string(group_by.empty() ? "" : process.value(group_by))});
  uint64_t count = 0;
  INGLE_TRY(query.list_profiles(query.type(), [&](const Slice& slice, const ProfileRow& row) {
    blank.processes[slice.process].readings.push_back(Reading::of(blank.kind, row.timing, {}));
    return loan.grow_to(++count * 3 * sizeof(Reading));  // Room to grow in, and a copy.
  }));
  for (ProcessHistory& process : blank.processes) put_in_order(process.readings, false);
  return blank;
}

// Profiles with the same times are drawn alike, so the first of them stands for all.
void add_amount(std::vector<Reading>& readings, const Reading& profile, const Sum& amount) {
  auto reading = std::partition_point(readings.begin(), readings.end(),
                                      [&](const Reading& one) { return one.start < profile.start; });
  for (; reading != readings.end() && reading->start == profile.start; ++reading) {
    if (reading->time.to == profile.time.to && reading->measured == profile.measured) {
      reading->amount.add(amount);
      return;
    }
  }
}

Timeline draw(History history, Nanos step) {
  std::erase_if(history.processes, [](const ProcessHistory& process) { return process.readings.empty(); });
  return timeline(history, step);
}

// Both come from the same readings, and so have the same lines and points.
void add_shares(Timeline& part, const Timeline& whole) {
  for (size_t line = 0; line < part.lines.size(); ++line) {
    std::vector<Timeline::Point>& points = part.lines[line].points;
    for (size_t i = 0; i < points.size(); ++i) {
      const double all = whole.lines[line].points[i].value;
      points[i].share = all == 0 ? 0 : points[i].value / all;
    }
  }
}

}  // namespace

Result<PartTimeline> part_timeline(Query& query, const Topic& topic, const std::string& group_by, Nanos step) {
  const ProfileType type = query.type();
  MemoryLoan loan(query.store().query_memory());
  INGLE_ASSIGN(History matched, blank_history(query, group_by, loan));
  History selected = matched;
  PartTimeline out;
  std::set<std::string> groups;
  TallyKeeper keeper(query, topic);
  const auto add_profile = [&](const Found& found) -> Status {
    const size_t process = &found.process - query.matches().processes.data();
    const Reading profile = Reading::of(matched.kind, found.portion.profile->timing, {});
    const auto add_samples = [&](std::string_view /*labels*/, const Tally& tally) {
      add_amount(matched.processes[process].readings, profile, tally.matched);
      add_amount(selected.processes[process].readings, profile, tally.selected);
      out.matched.add(tally.matched);
      groups.insert(matched.processes[process].group);
    };
    INGLE_TRY(keeper.measure(found, type, add_samples));
    return {};
  };
  INGLE_TRY(query.scan({&type, 1}, {Grain::kProfiles}, add_profile));

  out.timeline = draw(std::move(matched), step);
  if (!topic.is_everything()) add_shares(out.timeline, draw(std::move(selected), step));
  std::erase_if(out.timeline.lines, [&](const Timeline::Line& line) { return !groups.contains(line.group); });
  return out;
}

}  // namespace ingle
