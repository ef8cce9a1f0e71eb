#include "compare/changes/spelling.h"

#include <algorithm>
#include <numeric>
#include <optional>

#include "compare/changes/turnover.h"
#include "compare/matching.h"
#include "profile/tree_builder.h"

namespace ingle::changes {
namespace {

constexpr Nanos kLengthOfSide = 12 * kHour;
// However many samples a side has, matching weighs its functions as if it had no more than these.
constexpr double kMostSamples = 30'000;
// A function that is taken out with more than this part of its total in itself was inlined, and is no wrapper.
constexpr double kMostSelfOfWrapper = 0.1;

// Which cells are matched against which.
struct Boundary {
  Respelling sides;  // With no images yet.
  Nanos end = 0;
  std::optional<uint32_t> new_build;

  std::optional<size_t> side_of(const Cell& cell, Nanos first_hour, Nanos last_hour) const {
    if (cell.hour < first_hour || cell.hour > last_hour) return {};
    if (sides.is_old(cell.hour, cell.build)) return cell.hour <= end ? std::optional(kBase) : std::nullopt;
    return (new_build ? cell.build == *new_build : cell.hour >= end) ? std::optional(kTarget) : std::nullopt;
  }
};

struct Edit {
  enum Fate { kStays, kPassesOn, kInlined };

  uint32_t function = 0;  // That it is from now on.
  Fate fate = kStays;

  bool operator==(const Edit&) const = default;
};
using Edits = std::vector<Edit>;  // By function.

// Each function's frame has its index.
CallTree call_tree_of(const FunctionTree& tree, const std::vector<Function>& functions) {
  TreeBuilder out;
  for (size_t i = 1; i < functions.size(); ++i) {
    const Function& function = functions[i];
    out.intern(Frame{.name = out.intern(function.name), .file = out.intern(function.file), .offset = i});
  }
  for (uint32_t node = 1; node < tree.size(); ++node)
    out.append({NodeId{tree[node].parent}, FrameId{tree[node].function}});
  return out.snapshot();
}

SiteTree plant(const CallTree& tree, const std::vector<double>& values, double sample_value) {
  Profile profile{tree, {{}}};
  std::vector<double> column;
  for (uint32_t node = 0; node < values.size(); ++node) {
    if (values[node] == 0) continue;
    profile.samples.push_back({NodeId{node}});
    column.push_back(values[node]);
  }
  const double unit = std::max(sample_value, std::accumulate(column.begin(), column.end(), 0.0) / kMostSamples);
  return {profile, {{}, std::move(column)}, Granularity::kUsual, unit};
}

Both<SiteTree> sides_at(const Boundary& boundary, const HourlyStacks& stacks, const std::vector<Function>& functions) {
  // A gap in the data does not shorten a side.
  const Nanos last_before = stacks.hours[std::max<size_t>(stacks.index_of(boundary.sides.start), 1) - 1];
  const Nanos first_after = stacks.hours[std::min(stacks.index_of(boundary.end), stacks.hours.size() - 1)];
  Both<std::vector<double>> values = {std::vector<double>(stacks.tree.size()), std::vector<double>(stacks.tree.size())};
  for (const Cell& cell : stacks.cells) {
    const auto side = boundary.side_of(cell, last_before - kLengthOfSide, first_after + kLengthOfSide);
    for (size_t i = 0; side && i < cell.entries.size(); ++i)
      values[*side][cell.entries[i].node] += cell.entries[i].value;
  }
  const CallTree tree = call_tree_of(stacks.tree, functions);
  return {plant(tree, values[kBase], stacks.sample_value), plant(tree, values[kTarget], stacks.sample_value)};
}

// Whether one of the functions that the base lacks, but is matched to, is there in the boundary's first hour.
bool starts_here(const Boundary& boundary, const HourlyStacks& stacks, const SiteTree& base, const Edits& edits) {
  std::vector<bool> is_new(edits.size());
  for (const auto& [frame, site] : base.frames) is_new[edits[at(frame)].function] = true;
  for (const auto& [frame, site] : base.frames) is_new[at(frame)] = false;
  std::vector<bool> holds(stacks.tree.size());
  for (uint32_t node = 1; node < holds.size(); ++node)
    holds[node] = holds[stacks.tree[node].parent] || is_new[stacks.tree[node].function];
  return std::any_of(stacks.cells.begin(), stacks.cells.end(), [&](const Cell& cell) {
    return cell.hour == boundary.sides.start &&
           std::any_of(cell.entries.begin(), cell.entries.end(), [&](const Cell::Entry& e) { return holds[e.node]; });
  });
}

// For the cells of each spelling. A name that has gone is replaced in all of them, since some hours hold both.
Both<Edits> edits_of(const Both<SiteTree>& trees, const Matching& matching, const Edits& none) {
  Both<Edits> edits = {none, none};
  std::vector<bool> in_target(none.size());
  for (const auto& [frame, site] : trees[kTarget].frames) in_target[at(frame)] = true;
  for (const size_t side : {kBase, kTarget}) {
    for (const auto& [frame, id] : trees[side].frames) {
      const uint32_t identity = matching.identity_of[side][id];
      Edit edit{at(frame)};
      if (identity == kNoSite) {
        const Site& site = trees[side].sites[id];
        edit.fate = site.self > kMostSelfOfWrapper * site.total ? Edit::kInlined : Edit::kPassesOn;
      } else if (const uint32_t partner = matching.identities[identity].sites[kTarget]; partner != kNoSite) {
        edit.function = at(trees[kTarget].sites[partner].frame);
      }
      if (edit == none[at(frame)]) continue;
      edits[side][at(frame)] = edit;
      if (side == kTarget || !in_target[at(frame)]) edits[1 - side][at(frame)] = edit;
    }
  }
  return edits;
}

// A wrapper keeps its own cost, beside what it used to call. Nodes that are not `used` go to the root.
std::vector<uint32_t> copy_edited(const FunctionTree& tree, std::vector<double> used, const Edits& edits,
                                  FunctionTree& out) {
  tree.add_up(used);
  std::vector<uint32_t> images(tree.size());
  std::vector<uint32_t> as_parents(tree.size());
  for (uint32_t node = 1; node < tree.size(); ++node) {
    if (used[node] == 0) continue;
    const uint32_t parent = as_parents[tree[node].parent];
    const Edit& edit = edits[tree[node].function];
    images[node] = edit.fate == Edit::kInlined ? parent : out.child(parent, edit.function);
    as_parents[node] = edit.fate == Edit::kStays ? images[node] : parent;
  }
  return images;
}

void respell(HourlyStacks& stacks, const Both<Edits>& edits, Respelling& respelling) {
  Both<std::vector<double>> used = {std::vector<double>(stacks.tree.size()), std::vector<double>(stacks.tree.size())};
  for (const Cell& cell : stacks.cells) {
    std::vector<double>& of_side = used[respelling.is_old(cell.hour, cell.build) ? kBase : kTarget];
    for (const Cell::Entry& entry : cell.entries) of_side[entry.node] = 1;
  }
  FunctionTree tree;
  respelling.old_images = copy_edited(stacks.tree, std::move(used[kBase]), edits[kBase], tree);
  respelling.new_images = copy_edited(stacks.tree, std::move(used[kTarget]), edits[kTarget], tree);
  stacks.tree = std::move(tree);
  for (Cell& cell : stacks.cells) {
    const std::vector<uint32_t>& images = respelling.images(cell.hour, cell.build);
    for (Cell::Entry& entry : cell.entries) entry.node = images[entry.node];
  }
}

// Returns whether there was anything to change.
bool unify_at(Boundary& boundary, HourlyStacks& stacks, const std::vector<Function>& functions) {
  const Both<SiteTree> trees = sides_at(boundary, stacks, functions);
  if (trees[kBase].total == 0 || trees[kTarget].total == 0) return false;
  const Result<Matching> matching = match_frames(trees[kBase], trees[kTarget], {.most_routine = 1});
  if (!matching) return false;
  Edits none(functions.size());
  for (uint32_t function = 0; function < none.size(); ++function) none[function].function = function;
  Both<Edits> edits = edits_of(trees, *matching, none);
  // Names that pass to other code, as closures' numbers do, must be changed in just the right hours.
  if (!boundary.new_build && edits[kBase] != edits[kTarget] &&
      !starts_here(boundary, stacks, trees[kBase], edits[kBase]))
    return false;
  if (edits[kBase] == none && edits[kTarget] == none) return false;
  respell(stacks, edits, boundary.sides);
  return true;
}

std::vector<Boundary> boundaries_of(const std::vector<Rollout>& rollouts, const HourlyStacks& stacks) {
  std::vector<Boundary> boundaries;
  for (const Rollout& rollout : rollouts) {
    Respelling sides{.start = round_down(rollout.time.from, kHour), .until = kMaxTime};
    for (const Cell& cell : stacks.cells) {
      if (cell.hour > sides.start || cell.build == rollout.to) continue;
      sides.old_builds.resize(std::max<size_t>(sides.old_builds.size(), cell.build + 1));
      sides.old_builds[cell.build] = true;
    }
    for (const Rollout& later : rollouts) {
      if (later.time.from > rollout.time.to) sides.until = std::min(sides.until, round_down(later.time.from, kHour));
    }
    boundaries.push_back({std::move(sides), rollout.time.to, rollout.to});
  }
  return boundaries;
}

}  // namespace

Result<std::vector<Respelling>> unify_spelling(HourlyStacks& stacks, const std::vector<Function>& functions,
                                               const std::vector<Rollout>& rollouts, StackSource& source) {
  constexpr uint64_t kBytesPerMatchedNode = 200;
  std::vector<Respelling> made;
  uint64_t bytes = stacks.memory_bytes() + stacks.tree.size() * kBytesPerMatchedNode;
  const auto unify = [&](Boundary boundary) {
    if (unify_at(boundary, stacks, functions)) {
      bytes += 2 * boundary.sides.old_images.size() * sizeof(uint32_t);
      made.push_back(std::move(boundary.sides));
    }
    return source.allow(bytes);
  };
  INGLE_TRY(source.allow(bytes));
  for (Boundary& boundary : boundaries_of(rollouts, stacks)) INGLE_TRY(unify(std::move(boundary)));
  for (const TimeRange turnover : find_turnovers(stacks, functions.size())) {
    const auto holds_it = [&](const Rollout& rollout) {
      return turnover.from > rollout.time.from - kHour && turnover.to <= rollout.time.to + kHour;
    };
    if (std::none_of(rollouts.begin(), rollouts.end(), holds_it)) INGLE_TRY(unify({{turnover.from}, turnover.to}));
  }
  return made;
}

}  // namespace ingle::changes
