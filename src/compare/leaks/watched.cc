#include "compare/leaks/watched.h"

#include <algorithm>

#include "analysis/median.h"

namespace ingle::leaks {
namespace {

constexpr double kLeastShare = 0.002;  // A site that never holds this much of a snapshot is not looked at.
constexpr double kMostAmount = 1e30;   // Outlines are floats, and must stay finite.

}  // namespace

std::vector<size_t> pick_snapshots(std::span<const Glance> all, size_t most) {
  const size_t few = std::max<size_t>((all.size() + most - 1) / most, 1);
  std::vector<size_t> picked;
  for (size_t first = 0; first < all.size(); first += few) {
    size_t best = all.size();
    for (size_t i = first; i < std::min(first + few, all.size()); ++i) {
      const bool is_later = picked.empty() || all[i].time >= all[picked.back()].time + kMillisecond;
      if (is_later && all[i].total > 0 && (best == all.size() || all[i].total < all[best].total)) best = i;
    }
    if (best < all.size()) picked.push_back(best);
  }
  return picked;
}

std::vector<Nanos> ends_of_gaps(std::span<const Glance> all) {
  std::vector<double> steps;
  for (size_t i = 1; i < all.size(); ++i) steps.push_back(to_seconds(all[i].time - all[i - 1].time));
  const double longest_usual = 1.75 * lower_median(steps);
  std::vector<Nanos> ends;
  for (size_t i = 0; i < steps.size(); ++i) {
    if (longest_usual > 0 && steps[i] > longest_usual) ends.push_back(all[i + 1].time);
  }
  return ends;
}

Holdings holdings_of(const Profile& profile, const Column& column, Holders& holders) {
  Holders::Importer importer(holders, profile.tree);
  Holdings holdings;
  for (size_t row = 0; row < profile.samples.size(); ++row) {
    const double amount =
        std::visit([row](const auto& values) { return static_cast<double>(values[row]); }, column.values);
    if (amount > 0) holdings.stacks.push_back({importer.stack_at(profile.samples[row].node), amount});
  }
  return holdings;
}

Watched watch(Labels labels, std::vector<Holdings> snapshots) {
  std::vector<Glance> glances;
  for (const Holdings& snapshot : snapshots) {
    glances.push_back({snapshot.time});
    for (const Holding& holding : snapshot.stacks) glances.back().total += holding.amount;
  }
  Watched watched{std::move(labels), {}, ends_of_gaps(glances)};
  for (const size_t index : pick_snapshots(glances, kMostSnapshots))
    watched.snapshots.push_back(std::move(snapshots[index]));
  return watched;
}

Tabulator::Scratch& Tabulator::scratch_of(Site site) {
  Scratch& scratch = scratch_[site];
  if (!scratch.is_seen) seen_.push_back(site);
  scratch.is_seen = true;
  return scratch;
}

// Returns the snapshot's total.
double Tabulator::note_large_sites(const Holdings& snapshot) {
  double total = 0;
  for (const auto& [stack, amount] : snapshot.stacks) {
    const Site site = holders_.function_of(stack);
    if (!scratch_[site].is_seen) scratch_[site].first_stack = stack;
    Scratch& function = scratch_of(site);
    function.has_several = function.has_several || function.first_stack != stack;
    function.amount += amount;
    scratch_of(stack).amount += amount;
    total += amount;
  }
  for (const Holding& holding : snapshot.stacks) {
    for (const Site site : {holding.stack, holders_.function_of(holding.stack)}) {
      if (scratch_[site].amount >= kLeastShare * total) scratch_[site].matters = true;
      scratch_[site].amount = 0;
    }
  }
  return total;
}

SiteTable Tabulator::tabulate(const Watched& process) {
  scratch_.resize(holders_.size());
  SiteTable table;
  std::vector<Point> zeros;
  for (const Holdings& snapshot : process.snapshots) {
    table.times.push_back(snapshot.time);
    table.whole.push_back({to_hours(snapshot.time), note_large_sites(snapshot)});
    zeros.push_back({to_hours(snapshot.time), 0});
  }
  for (const Site site : seen_) {
    if (!scratch_[site].matters) continue;
    if (holders_.is_function(site)) {
      table.functions.push_back({site, zeros});
    } else if (scratch_[holders_.function_of(site)].has_several) {
      table.stacks.push_back({site, zeros});
    }
  }
  for (auto* rows : {&table.functions, &table.stacks}) {
    for (SiteTable::Row& row : *rows) scratch_[row.site].curve = &row.curve;
  }
  for (size_t i = 0; i < zeros.size(); ++i) {
    for (const auto& [stack, amount] : process.snapshots[i].stacks) {
      for (const Site site : {stack, holders_.function_of(stack)}) {
        if (scratch_[site].curve != nullptr) (*scratch_[site].curve)[i].value += std::min(amount, kMostAmount);
      }
    }
  }
  for (const Site site : seen_) scratch_[site] = {};
  seen_.clear();
  return table;
}

}  // namespace ingle::leaks
