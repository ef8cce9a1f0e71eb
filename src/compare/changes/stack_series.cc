#include "compare/changes/stack_series.h"

#include <algorithm>
#include <numeric>

#include "compare/changes/evening.h"

namespace ingle::changes {
namespace {

// The heaviest so many are kept. Of the others, the program's own functions keep their cost, under the nearest caller
// that is kept, until there are twice as many.
constexpr uint32_t kHeavyNodes = 3072;
constexpr double kLeastShareOfLifted = 0.001;
// With counts of requests for less of the time, the work is not known.
constexpr double kLeastCountedShare = 0.8;

// Returns the image in `out` of each node.
std::vector<uint32_t> prune(const FunctionTree& tree, std::vector<double> totals,
                            const std::vector<Function>& functions, FunctionTree& out) {
  tree.add_up(totals);
  std::vector<double> sorted = totals;
  const auto last = sorted.begin() + std::min(kHeavyNodes, tree.size() - 1);
  std::nth_element(sorted.begin(), last, sorted.end(), std::greater());
  const double least = tree.size() > kHeavyNodes ? *last : 0;
  std::vector<double> of_function(functions.size());
  for (uint32_t node = 1; node < tree.size(); ++node) of_function[tree[node].function] += totals[node];

  std::vector<uint32_t> images(tree.size());
  for (uint32_t node = 1; node < tree.size(); ++node) {
    if (totals[node] > least) images[node] = out.child(images[tree[node].parent], tree[node].function);
  }
  std::vector<uint32_t> heavy_callers = images;
  for (uint32_t node = 1; node < tree.size(); ++node) {
    if (totals[node] > least) continue;
    const auto [parent, function] = tree[node];
    heavy_callers[node] = heavy_callers[parent];
    const bool is_lifted = totals[node] > 0 && !functions[function].in_library && out.size() < 2 * kHeavyNodes &&
                           of_function[function] >= kLeastShareOfLifted * totals[0];
    images[node] = is_lifted ? out.child(heavy_callers[node], function) : images[parent];
  }
  return images;
}

}  // namespace

StackSeries::StackSeries(const HourlyStacks& stacks, const std::vector<Function>& functions, const ServiceFacts& facts)
    : hours_(stacks.hours) {
  plant(stacks, functions);
  self_ = even_sums(stacks, images_, nodes_.size(), facts);
  for (size_t node = 0; node < nodes_.size(); ++node) {
    const std::span row(&self_[node * hours_.size()], hours_.size());
    nodes_[node].total = nodes_[node].self = std::accumulate(row.begin(), row.end(), 0.0);
    costly_before_.push_back(costly_before_.back() + (nodes_[node].self > 0 ? 1 : 0));
  }
  for (size_t node = nodes_.size() - 1; node > 0; --node) nodes_[nodes_[node].parent].total += nodes_[node].total;
  recorded_ = self_;
  add_up();
  whole_ = total(0);
  note_presences(facts, stacks);
}

uint64_t StackSeries::most_bytes(const HourlyStacks& stacks) {
  // Three matrices, and as much again for the accounts and their steps.
  const size_t nodes = std::min(stacks.tree.size(), 2 * kHeavyNodes);
  return nodes * (stacks.hours.size() + 64) * sizeof(float) * 6 + bytes_for_even_sums(stacks, nodes);
}

void StackSeries::plant(const HourlyStacks& stacks, const std::vector<Function>& functions) {
  std::vector<double> values(stacks.tree.size());
  for (const Cell& cell : stacks.cells) {
    for (const Cell::Entry& entry : cell.entries) values[entry.node] += entry.value;
  }
  FunctionTree kept;
  images_ = prune(stacks.tree, std::move(values), functions, kept);

  std::vector<double> sizes(kept.size(), 1);
  kept.add_up(sizes);
  std::vector<uint32_t> places(kept.size());
  std::vector<uint32_t> next_free(kept.size(), 1);  // The place for a node's next child.
  nodes_.assign(kept.size(), {.end = kept.size()});
  for (uint32_t node = 1; node < kept.size(); ++node) {
    const auto [parent, function] = kept[node];
    places[node] = next_free[parent];
    next_free[parent] += static_cast<uint32_t>(sizes[node]);
    next_free[node] = places[node] + 1;
    nodes_[places[node]] = {places[parent], function, next_free[parent]};
  }
  for (uint32_t& image : images_) image = places[image];
}

// In an hour, the processes without a count of requests are taken to be as busy as the others.
void StackSeries::note_presences(const ServiceFacts& facts, const HourlyStacks& stacks) {
  seconds_.resize(hours_.size());
  requests_.resize(hours_.size());
  Hourly counted(hours_.size());
  for (const Presence& presence : facts.presences) {
    const size_t hour = stacks.index_of(presence.hour());
    if (hour == hours_.size() || hours_[hour] != presence.hour()) continue;
    seconds_[hour] += presence.seconds;
    counted[hour] += presence.requests >= 0 ? presence.seconds : 0;
    requests_[hour] += std::max(presence.requests, 0.0);
  }
  for (size_t hour = 0; hour < hours_.size(); ++hour)
    requests_[hour] *= counted[hour] > 0 ? seconds_[hour] / counted[hour] : 0;
  const auto all = [](const Hourly& values) { return std::accumulate(values.begin(), values.end(), 0.0); };
  if (all(requests_) == 0 || all(counted) < kLeastCountedShare * all(seconds_)) requests_.clear();
}

void StackSeries::add_up() {
  totals_ = self_;
  const size_t count = hours_.size();
  for (size_t node = nodes_.size() - 1; node > 0; --node) {
    float* parent = &totals_[nodes_[node].parent * count];
    const float* own = &totals_[node * count];
    for (size_t hour = 0; hour < count; ++hour) parent[hour] += own[hour];
  }
}

double StackSeries::weight_of(std::span<const uint32_t> nodes) const {
  double weight = 0;
  for (const uint32_t node : nodes) weight += nodes_[node].self;
  return weight;
}

NodeSet StackSeries::subtree(uint32_t node) const {
  NodeSet nodes;
  for (uint32_t below = node; below < nodes_[node].end; ++below) {
    if (nodes_[below].self > 0) nodes.push_back(below);
  }
  return nodes;
}

void StackSeries::add_row(const std::vector<float>& matrix, uint32_t node, Hourly& sums) {
  const float* row = &matrix[node * sums.size()];
  for (size_t hour = 0; hour < sums.size(); ++hour) sums[hour] += row[hour];
}

Hourly StackSeries::recorded(std::span<const uint32_t> nodes) const {
  Hourly sums(hours_.size());
  for (const uint32_t node : nodes) add_row(recorded_, node, sums);
  return sums;
}

// Most sets are a few whole subtrees, whose totals are at hand.
Hourly StackSeries::sum(std::span<const uint32_t> nodes) const {
  const auto is_led_by_subtree = [&](uint32_t top) {
    const size_t count = costly_before_[nodes_[top].end] - costly_before_[top];
    return costly_before_[top] == costly_before_[nodes[0]] && count <= nodes.size() &&
           nodes[count - 1] < nodes_[top].end;
  };
  Hourly sums(hours_.size());
  while (!nodes.empty()) {
    uint32_t top = nodes[0];
    const bool is_whole = nodes_[top].self > 0 && is_led_by_subtree(top);
    while (is_whole && top != 0 && is_led_by_subtree(nodes_[top].parent)) top = nodes_[top].parent;
    add_row(is_whole ? totals_ : self_, top, sums);
    nodes = nodes.subspan(is_whole ? costly_before_[nodes_[top].end] - costly_before_[top] : 1);
  }
  return sums;
}

Hourly StackSeries::total(uint32_t node) const {
  Hourly sums(hours_.size());
  add_row(totals_, node, sums);
  return sums;
}

void StackSeries::take_out(const NodeSet& nodes, const Hourly& factors) {
  for (const uint32_t node : nodes) {
    for (size_t hour = 0; hour < factors.size(); ++hour)
      self_[node * factors.size() + hour] *= static_cast<float>(factors[hour]);
  }
  add_up();
}

}  // namespace ingle::changes
