// A service's heavier stacks, each with a value for every hour that has data.
#pragma once

#include <span>
#include <vector>

#include "compare/changes/hourly_stacks.h"

namespace ingle::changes {

using Hourly = std::vector<double>;     // By the index of an hour.
using NodeSet = std::vector<uint32_t>;  // Ascending. Of several, each has a cost of its own.

// Nodes are in depth-first order, so a subtree is one run of them. Values are in samples, as even_sums() gives them.
class StackSeries {
 public:
  struct Node {
    uint32_t parent = 0;
    uint32_t function = 0;
    uint32_t end = 0;  // Of its subtree.
    double self = 0;   // These two are of all hours, before any step is taken out.
    double total = 0;
  };

  StackSeries(const HourlyStacks& stacks, const std::vector<Function>& functions, const ServiceFacts& facts);

  static uint64_t most_bytes(const HourlyStacks& stacks);

  const std::vector<Nanos>& hours() const { return hours_; }
  const std::vector<Node>& nodes() const { return nodes_; }
  const std::vector<uint32_t>& images() const { return images_; }  // Of the nodes of the HourlyStacks.
  const Hourly& seconds() const { return seconds_; }               // That were profiled.
  const Hourly& requests() const { return requests_; }             // Empty unless they are known.
  const Hourly& whole() const { return whole_; }                   // As it was recorded.

  double weight_of(std::span<const uint32_t> nodes) const;
  NodeSet subtree(uint32_t node) const;
  Hourly recorded(std::span<const uint32_t> nodes) const;
  double recorded(size_t node, size_t hour) const { return recorded_[node * hours_.size() + hour]; }

  // These two are without the steps that were taken out.
  Hourly sum(std::span<const uint32_t> nodes) const;
  Hourly total(uint32_t node) const;

  void take_out(const NodeSet& nodes, const Hourly& factors);

 private:
  void plant(const HourlyStacks& stacks, const std::vector<Function>& functions);
  void note_presences(const ServiceFacts& facts, const HourlyStacks& stacks);
  void add_up();
  static void add_row(const std::vector<float>& matrix, uint32_t node, Hourly& sums);

  std::vector<Nanos> hours_;
  std::vector<Node> nodes_;
  std::vector<uint32_t> images_;
  std::vector<uint32_t> costly_before_ = {0};  // By node: how many earlier ones have a cost of their own.
  std::vector<float> recorded_;                // These three have a row of hours for each node.
  std::vector<float> self_;
  std::vector<float> totals_;
  Hourly seconds_;
  Hourly requests_;
  Hourly whole_;
};

}  // namespace ingle::changes
