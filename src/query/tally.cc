#include "query/tally.h"

#include <algorithm>

#include "analysis/time_ranges.h"
#include "base/text.h"
#include "profile/model_bytes.h"
#include "query/in_matches.h"

namespace ingle {
namespace {

// What a map entry takes.
constexpr uint64_t kBytesPerTally = sizeof(Tally) + 64;

Sum weighted(Int128 sum, int64_t weight) {
  Int128 product = 0;
  if (!__builtin_mul_overflow(sum, weight, &product)) return {product, 0};
  return {0, static_cast<double>(sum) * static_cast<double>(weight)};
}

Sum weighted(double sum, int64_t weight) { return {0, sum * static_cast<double>(weight)}; }

// `chosen` may be null, for every node.
template <class V>
Tally add_up(const std::vector<V>& values, std::span<const NodeId> nodes, VectorReader::Group group,
             const uint8_t* chosen, int64_t weight) {
  using Wide = std::conditional_t<std::is_floating_point_v<V>, double, Int128>;
  Wide matched = 0;
  Wide selected = 0;
  for (size_t i = group.begin; i < group.end; ++i) selected += values[i];
  for (size_t i = group.begin; chosen != nullptr && i < group.end; ++i) matched += values[i] * chosen[at(nodes[i])];
  return {weighted(chosen != nullptr ? matched : selected, weight), weighted(selected, weight)};
}

std::string value_in(std::string_view labels, std::string_view name) {
  Cursor in(labels);
  return sample_value(read_label_set(in), name);
}

Sum part_of(const Sum& sum, double part) { return part == 1 ? sum : Sum(0, sum.rounded() * part); }

class Tallier {
 public:
  Tallier(Query& query, const ProfileType& type, const TallyOptions& options)
      : type_(type), options_(options), keeper_(query, options.topic), memory_(query.store().query_memory()) {}

  Status add(const Found& found) {
    const std::string_view own = options_.group_by.empty() ? "" : found.process.value(options_.group_by);
    auto group = out_.groups.find(own);
    if (group == out_.groups.end()) group = out_.groups.try_emplace(std::string(own)).first;
    find_steps(found);
    INGLE_ASSIGN(const Sum whole, keeper_.measure(found, type_, [&](std::string_view labels, const Tally& tally) {
      const bool on_sample = own.empty() && !options_.group_by.empty();
      add_tally(group->second, on_sample ? value_in(labels, options_.group_by) : std::string(own), tally);
    }));
    for (const auto& [time, part] : steps_) group->second.whole[time].add(part_of(whole, part));
    return memory_.grow_to(tally_count_ * kBytesPerTally);
  }

  Tallies finish() && { return std::move(out_); }

 private:
  void find_steps(const Found& found) {
    const Nanos step = options_.step;
    steps_.clear();
    if (step % kHour == 0) {
      steps_.emplace_back(step == 0 ? 0 : round_down(found.start, step), 1);
      return;
    }
    const TimeRange time = Reading::of(type_.sample_type.kind, found.portion.profile->timing, {}).time;
    for (Nanos start = round_down(time.from, step); start < time.to && steps_.size() < kMostSteps; start += step) {
      steps_.emplace_back(
          start, static_cast<double>(overlap(time, {start, start + step})) / static_cast<double>(time.length()));
    }
  }

  void add_tally(ProcessTallies& group, const std::string& value, const Tally& tally) {
    out_.matched.add(tally.matched);
    if (options_.wants_value && !options_.wants_value(value)) return;
    std::map<Nanos, Tally>& by_time = group.values[value];
    tally_count_ -= by_time.size();
    for (const auto& [time, part] : steps_) {
      Tally& sum = by_time[time];
      sum.matched.add(part_of(tally.matched, part));
      sum.selected.add(part_of(tally.selected, part));
    }
    tally_count_ += by_time.size();
    if (group.values.size() <= options_.most_values) return;
    tally_count_ -= group.values.rbegin()->second.size();
    group.values.erase(std::prev(group.values.end()));
    out_.has_all_values = false;
  }

  // A profile that is far longer than the range has no steps of interest past these.
  static constexpr size_t kMostSteps = 20'000;

  const ProfileType& type_;
  const TallyOptions& options_;
  TallyKeeper keeper_;
  MemoryLoan memory_;
  Tallies out_;
  uint64_t tally_count_ = 0;
  std::vector<std::pair<Nanos, double>> steps_;  // For the vector in hand: each step, and its part of the values.
};

}  // namespace

const std::vector<uint8_t>& TallyKeeper::nodes_in(const Found& found) {
  if (found.tree_id == tree_ && nodes_.size() >= found.tree.size().nodes) return nodes_;
  tree_ = found.tree_id;
  nodes_ = topic_.subject.nodes_in(found.tree);
  if (topic_.filter.focus || topic_.filter.ignore) {
    const std::vector<uint8_t> focused = focused_nodes(found.tree, topic_.filter);
    for (size_t id = 0; id < nodes_.size(); ++id) nodes_[id] &= focused[id];
  }
  return nodes_;
}

Result<Sum> TallyKeeper::measure(const Found& found, const ProfileType& type,
                                 const std::function<void(std::string_view, const Tally&)>& visit) {
  const Portion& portion = found.portion;
  const size_t column = *type.column_in(portion.shape);
  const int64_t weight = query_.weight(portion, column);
  const uint8_t* chosen = topic_.is_everything() ? nullptr : nodes_in(found).data();
  INGLE_ASSIGN(const Amounts* amounts, portion.vector.column(column));
  const auto add_all = [&](const auto& values) {
    for (const VectorReader::Group& group : portion.groups)
      visit(group.labels, add_up(values, portion.nodes, group, chosen, weight));
    return add_up(values, portion.nodes, {.end = values.size()}, nullptr, weight).selected;
  };
  return std::visit(add_all, *amounts);
}

Result<Tallies> tally(Query& query, const ProfileType& type, const TallyOptions& options) {
  Resolution resolution{options.step == 0           ? Grain::kDays
                        : options.step % kHour != 0 ? Grain::kProfiles
                        : options.step % kDay == 0  ? Grain::kDays
                                                    : Grain::kHours};
  if (!options.group_by.empty()) resolution.labels = {options.group_by};
  Tallier tallier(query, type, options);
  INGLE_TRY(query.scan({&type, 1}, resolution, [&](const Found& found) { return tallier.add(found); }));
  return std::move(tallier).finish();
}

Result<Summary> summary_of(Query& query, const ProfileType& type, const Sum& matched) {
  INGLE_ASSIGN(const int64_t divisor, query.divisor(type));
  INGLE_ASSIGN(Summary whole, query.summary(type));
  return narrowed(std::move(whole), matched.divided_by(divisor));
}

Result<Summary> selected_summary(Query& query, const ProfileType& type) {
  if (!query.picks_samples()) return query.summary(type);
  INGLE_ASSIGN(const Tallies tallies, tally(query, type, {}));
  return summary_of(query, type, tallies.matched);
}

Result<std::vector<TypeTotal>> type_totals(Query& query) {
  std::vector<TypeTotal> totals;
  for (const ProfileType& type : query.types()) {
    if (query.selection().at && type.sample_type.kind != Kind::kGauge) continue;
    INGLE_ASSIGN(const Summary summary, selected_summary(query, type));
    totals.push_back({summary.type, summary.total});
  }
  return totals;
}

}  // namespace ingle
