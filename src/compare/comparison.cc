#include "compare/comparison.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/text.h"
#include "compare/findings.h"
#include "compare/odd_runs.h"
#include "compare/side_names.h"
#include "profile/perf_event.h"

namespace ingle {
namespace {

// With fewer runs on a side, the tests lean on the chance of sampling, which leaves out a noisy machine.
constexpr size_t kEnoughRuns = 3;
constexpr size_t kMostRoutineMatches = 1000;

std::string type_text(const SampleType& type) {
  return in_quotes(type.name) + (type.unit.empty() ? "" : " in " + printable(type.unit));
}

std::vector<double> totals_by_run(const Runs& runs) {
  std::vector<double> totals(runs.runs.size());
  const auto add = [&](const auto& values) {
    for (size_t row = 0; row < values.size(); ++row)
      totals[runs.run_of(row)] += std::abs(static_cast<double>(values[row]));
  };
  std::visit(add, runs.column().values);
  return totals;
}

bool is_empty(const Runs& runs) {
  const std::vector<double> totals = runs.runs.empty() ? std::vector<double>() : totals_by_run(runs);
  return std::accumulate(totals.begin(), totals.end(), 0.0) == 0;
}

Status check_comparable(Both<const Runs*> sides) {
  for (const size_t side : {kBase, kTarget}) {
    if (is_empty(*sides[side]))
      return fail(Fault::kBadInput,
                  fmt::format("the {} has no samples, so there is nothing to compare", kSideNames[side]));
  }
  const SampleType& base = sides[kBase]->column().type;
  const SampleType& target = sides[kTarget]->column().type;
  if (is_same_perf_event(base.name, target.name) && base.unit == target.unit) return {};
  return fail(Fault::kBadInput, fmt::format("the base measures {} and the target {}; choose a type that both have",
                                            type_text(base), type_text(target)));
}

Result<Yardstick> yardstick_of(Both<const Runs*> sides, Scale scale) {
  Yardstick yardstick{.is_share = scale == Scale::kShare};
  for (const size_t side : {kBase, kTarget}) {
    const Runs& runs = *sides[side];
    yardstick.sample_values[side] = runs.sample_value;
    std::vector<double>& exposures = yardstick.exposures[side] = totals_by_run(runs);
    for (size_t index = 0; index < exposures.size() && scale != Scale::kShare; ++index) {
      const Run& run = runs.runs[index];
      exposures[index] = scale == Scale::kRaw ? run.part : scale == Scale::kRate ? run.seconds : run.work;
      if (exposures[index] > 0) continue;
      return fail(Fault::kUsage, fmt::format("the scale {} needs to know {}, and the {} does not say", name_of(scale),
                                             scale == Scale::kRate ? "how long each run was" : "how much work was done",
                                             kSideNames[side]));
    }
  }
  yardstick.unit = yardstick.exposure(kBase);
  return yardstick;
}

// Without what rounding leaves between two values that are equal.
double rise_of(Both<double> values) {
  const double rise = values[kTarget] - values[kBase];
  return std::abs(rise) <= 1e-9 * std::abs(values[kBase]) ? 0 : rise;
}

// Splits changes by the work that was done, if that is known.
class Splitter {
 public:
  Splitter(Both<const Runs*> sides, Scale scale) : work_(yardstick_of(sides, Scale::kWork)) {
    const bool stored = sides[kBase]->is_stored && sides[kTarget]->is_stored;
    if (!work_ || sides[kBase]->column().type.kind == Kind::kGauge) return;
    scale_ = scale == Scale::kRate || (stored && scale != Scale::kRaw) ? Scale::kRate : Scale::kRaw;
    volume_ = yardstick_of(sides, *scale_).value_or(Yardstick());
  }

  void describe(Comparison& comparison) const {
    comparison.split_scale = scale_;
    for (size_t side = 0; side < 2 && scale_; ++side) {
      comparison.sides[side].work = work_->exposure(side);
      comparison.sides[side].split_exposure = volume_.exposure(side);
    }
  }

  void leave_out(const Both<std::vector<bool>>& runs) {
    if (!scale_) return;
    work_->leave_out(runs);
    volume_.leave_out(runs);
  }

  // A value is the work times the cost of each unit. The change of each counts at the mean of the other, so the parts
  // add up, and are mirrored when the sides are.
  void split(Change& change, const Yardstick& yardstick) const {
    if (!scale_) return;
    Both<double> work;
    Both<double> cost = {change.base, change.target};
    for (const size_t side : {kBase, kTarget}) {
      work[side] = work_->exposure(side) / volume_.exposure(side) * volume_.unit;
      cost[side] *= yardstick.exposure(side) / yardstick.unit / work_->exposure(side);
    }
    change.split = {rise_of(work) * (cost[kTarget] + cost[kBase]) / 2,
                    rise_of(cost) * (work[kTarget] + work[kBase]) / 2};
  }

 private:
  Result<Yardstick> work_;
  std::optional<Scale> scale_;
  Yardstick volume_;
};

// What is ignored, such as idle time, is no part of the whole that shares are of. A side that has nothing else stays.
void take_shares_of(const JointTree& rest, Yardstick& yardstick) {
  for (const size_t side : {kBase, kTarget}) {
    if (rest.values[side].empty()) continue;
    std::vector<double>& exposures = yardstick.exposures[side];
    std::fill(exposures.begin(), exposures.end(), 0);
    for (const JointTree::Value& value : rest.values[side]) exposures[value.run] += std::abs(value.value);
  }
  yardstick.unit = yardstick.exposure(kBase);
}

Change total_change(const JointTree& tree, const Yardstick& yardstick) {
  Both<std::vector<double>> totals;
  for (const size_t side : {kBase, kTarget}) {
    totals[side].resize(yardstick.exposures[side].size());
    for (const JointTree::Value& value : tree.values[side]) totals[side][value.run] += value.value;
  }
  return yardstick.change(yardstick.difference(totals));
}

void add_stacks(const JointTree& tree, double scale, size_t limit, Comparison& comparison) {
  const std::vector<double> base = tree.self_values(kBase);
  const std::vector<double> target = tree.self_values(kTarget);
  std::vector<uint32_t> nodes;
  for (uint32_t node = 0; node < tree.nodes.size(); ++node) {
    if (base[node] != 0 || target[node] != 0) nodes.push_back(node);
  }
  comparison.stack_count = nodes.size();
  const auto rank = [&](uint32_t node) { return std::pair(-std::abs(target[node] * scale - base[node]), node); };
  const auto end = limit == 0 || limit > nodes.size() ? nodes.end() : nodes.begin() + static_cast<ptrdiff_t>(limit);
  std::partial_sort(nodes.begin(), end, nodes.end(), [&](uint32_t a, uint32_t b) { return rank(a) < rank(b); });
  for (auto node = nodes.begin(); node != end; ++node)
    comparison.stacks.push_back({tree.stack_of(*node), base[*node], target[*node] * scale});
}

Comparison outline_of(Both<const Runs*> sides, const Both<SiteTree>& trees, const Yardstick& yardstick, Scale scale) {
  Comparison comparison{.type = sides[kBase]->column().type, .scale = scale, .sample_value = yardstick.sample_value()};
  for (const std::string& type : sides[kTarget]->types) {
    if (std::count(sides[kBase]->types.begin(), sides[kBase]->types.end(), type) > 0) comparison.types.push_back(type);
  }
  for (const size_t side : {kBase, kTarget}) {
    const Runs& runs = *sides[side];
    comparison.provisional |= runs.runs.size() < kEnoughRuns;
    comparison.sides[side] = {runs.runs.size(),
                              runs.runs[0].kind,
                              runs.column().profiles,
                              as_double(runs.column().total()),
                              trees[side].samples_in(trees[side].total),
                              yardstick.exposure(side)};
    for (const std::string& warning : runs.profile.warnings)
      comparison.warnings.push_back(fmt::format("{}: {}", kSideNames[side], warning));
  }
  return comparison;
}

// The tree is left as it was.
void add_findings(Both<const Runs*> sides, JointTree& tree, Yardstick yardstick, size_t limit, Comparison& comparison) {
  Splitter splitter(sides, comparison.scale);
  splitter.describe(comparison);
  splitter.split(comparison.total, yardstick);

  const Both<std::vector<bool>> odd = find_odd_runs(tree, yardstick);
  auto all_values = tree.values;
  for (const size_t side : {kBase, kTarget}) {
    std::erase_if(tree.values[side], [&](const JointTree::Value& value) { return odd[side][value.run]; });
    for (size_t run = 0; run < odd[side].size(); ++run) {
      if (odd[side][run]) comparison.sides[side].odd_runs.push_back(sides[side]->runs[run].name);
    }
  }
  yardstick.leave_out(odd);
  splitter.leave_out(odd);
  if (!comparison.sides[kBase].odd_runs.empty() || !comparison.sides[kTarget].odd_runs.empty())
    splitter.split(comparison.usual_total.emplace(total_change(tree, yardstick)), yardstick);
  comparison.findings = find_changes(tree, yardstick, limit);
  tree.values = std::move(all_values);
  for (Finding& finding : comparison.findings) splitter.split(finding.change, yardstick);
}

Both<SiteTree> trees_of(Both<const Runs*> sides, Granularity granularity) {
  const auto tree_of = [&](const Runs& runs) {
    return SiteTree(runs.profile, runs.column(), granularity, runs.sample_value);
  };
  return {tree_of(*sides[kBase]), tree_of(*sides[kTarget])};
}

Bill bill_of(Both<const Runs*> sides, const Both<SiteTree>& trees, const Matching& matching, const JointTree& tree,
             const CompareOptions& options) {
  const BillOptions wanted{options.limit, options.matching.infer};
  if (!options.filter.focus && !options.filter.ignore) return make_bill(sides, tree, tree, wanted);
  return make_bill(sides, tree, JointTree(sides, trees, matching, {.hide = options.filter.hide}), wanted);
}

// The totals are plain sums, since there is no scale that both sides have.
Result<Comparison> compare_with_nothing(Both<const Runs*> sides, size_t empty, const CompareOptions& options) {
  const Both<SiteTree> trees = trees_of(sides, options.granularity);
  INGLE_ASSIGN(const Matching matching, match_frames(trees[kBase], trees[kTarget], {.infer = false}));
  const JointTree tree(sides, trees, matching, options.filter);
  Comparison comparison = outline_of(sides, trees, {.exposures = {{{1}, {1}}}}, Scale::kRaw);
  comparison.type = sides[1 - empty]->column().type;
  comparison.bill = make_one_sided_bill(sides, tree, empty);
  for (const JointTree::Value& value : tree.values[1 - empty])
    (empty == kBase ? comparison.total.target : comparison.total.base) += value.value;
  return comparison;
}

ListingRequest listing_request(const CompareOptions& options, const std::vector<Finding>& findings) {
  ListingRequest request{options.listed, options.limit, options.listing_sources};
  for (size_t i = 0; options.lists_findings && i < findings.size() && findings[i].change.significant; ++i)
    request.searches.emplace_back(findings[i].function, true);
  return request;
}

}  // namespace

std::optional<Scale> scale_named(std::string_view name) {
  const auto* found = std::find(kScaleNames.begin(), kScaleNames.end(), name);
  return found == kScaleNames.end() ? std::nullopt : std::optional(static_cast<Scale>(found - kScaleNames.begin()));
}

Filter take_joint_part(Filter& filter) {
  return {.focus = std::exchange(filter.focus, {}),
          .ignore = std::exchange(filter.ignore, {}),
          .hide = std::exchange(filter.hide, {})};
}

Result<Comparison> compare(const Runs& base, const Runs& target, const CompareOptions& options) {
  const Both<const Runs*> sides = {&base, &target};
  const bool is_billed = options.wants_findings && are_two_times(sides);
  if (is_billed && options.takes_empty_side && is_empty(base) != is_empty(target))
    return compare_with_nothing(sides, is_empty(base) ? kBase : kTarget, options);
  INGLE_TRY(check_comparable(sides));
  const bool stored = base.is_stored && target.is_stored;
  const Scale scale = options.scale.value_or(stored ? Scale::kRate : Scale::kShare);
  INGLE_ASSIGN(Yardstick yardstick, yardstick_of(sides, scale));
  // The plain total of a selection grows with its range and its nodes.
  const Scale unshared = stored ? Scale::kRate : Scale::kRaw;
  INGLE_ASSIGN(const Yardstick absolute, yardstick_of(sides, scale == Scale::kShare ? unshared : scale));
  const Both<SiteTree> trees = trees_of(sides, options.granularity);
  MatchOptions wanted = options.matching;
  wanted.most_routine = options.limit == 0 ? 0 : std::max(options.limit, kMostRoutineMatches);
  INGLE_ASSIGN(Matching matching, match_frames(trees[kBase], trees[kTarget], wanted));
  JointTree tree(sides, trees, matching, options.filter);
  if (options.filter.focus && !tree.has_frame(*options.filter.focus)) {
    return fail(Fault::kUsage,
                "on neither side does a function or file match " + in_quotes(options.filter.focus->text()));
  }
  if (const Filter& filter = options.filter; yardstick.is_share && (filter.ignore || filter.hide))
    take_shares_of(JointTree(sides, trees, matching, {.ignore = filter.ignore, .hide = filter.hide}), yardstick);

  Comparison comparison = outline_of(sides, trees, yardstick, scale);
  if (const SampleType& other = target.column().type; other.name != comparison.type.name)
    comparison.warnings.push_back(fmt::format("the target's type is {}, which is taken for the base's {}",
                                              in_quotes(other.name), in_quotes(comparison.type.name)));
  comparison.matches = std::move(matching.matches);
  comparison.match_count = matching.match_count;
  comparison.total = total_change(tree, yardstick);
  comparison.gated_total = total_change(tree, absolute);
  if (options.wants_joint) comparison.joint = tree.as_profile(comparison.type, yardstick.scale());
  if (is_billed) comparison.bill = bill_of(sides, trees, matching, tree, options);
  if (options.wants_findings) {
    add_stacks(tree, yardstick.scale(), options.limit, comparison);
    add_findings(sides, tree, yardstick, options.limit, comparison);
  }
  if (const ListingRequest request = listing_request(options, comparison.findings); !request.searches.empty())
    comparison.listings = align_listings(sides, tree, yardstick.scale(), request);
  return comparison;
}

Verdict judge_gate(const Comparison& comparison, double most) {
  const Change& total = comparison.gated_total;
  const double allowed = most * std::abs(total.base);
  if (total.significant && total.delta() > allowed) return Verdict::kRegressed;
  const bool has_data = total.base != 0 || total.target != 0;
  const bool is_ruled_out = total.delta() + total.margin <= allowed;
  return has_data && (total.least_detectable <= allowed || is_ruled_out) ? Verdict::kPassed : Verdict::kBlind;
}

}  // namespace ingle
