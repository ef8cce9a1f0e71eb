#include "compare/changes/evening.h"

#include <algorithm>
#include <map>

namespace ingle::changes {
namespace {

constexpr int kRounds = 3;
// A host starts with so many samples of each stack that are just like the fleet's.
constexpr float kSamplesOfPrior = 5;
// Any further hosts count as one.
constexpr size_t kMostHosts = 256;

using Row = std::vector<float>;  // By node.

// A cell's samples of a stack are taken to be its total, times the stack's share in that hour and build, times its
// host's leaning to that stack. The last two are fitted in turns. A build has shares of its own, so that a step which
// comes with it is not taken for a leaning of its processes.
class Evener {
 public:
  Evener(const HourlyStacks& stacks, const std::vector<uint32_t>& images, size_t node_count, const ServiceFacts& facts)
      : node_count_(node_count) {
    std::map<uint64_t, size_t> hosts;
    for (const Cell& cell : stacks.cells) {
      const size_t hour = stacks.index_of(cell.hour);
      if (groups_.empty() || groups_.back().hour != hour || groups_.back().build != cell.build)
        groups_.push_back({hour, cell.build, Row(node_count)});
      const uint64_t key = stacks.by_process ? facts.processes[cell.process].host : 0;
      const size_t host = hosts.try_emplace(key, std::min(hosts.size(), kMostHosts)).first->second;
      if (host == samples_of_hosts_.size()) samples_of_hosts_.emplace_back(node_count);
      double total = 0;
      for (const Cell::Entry& entry : cell.entries) {
        const auto samples = static_cast<float>(entry.value / stacks.sample_value);
        groups_.back().samples[images[entry.node]] += samples;
        samples_of_hosts_[host][images[entry.node]] += samples;
        total += samples;
      }
      groups_.back().members.emplace_back(host, total);
    }
    leanings_.assign(samples_of_hosts_.size(), Row(node_count, 1));
  }

  std::vector<float> sums(size_t hour_count) && {
    for (int round = 0; leanings_.size() > 1 && round < kRounds; ++round) fit_leanings();
    std::vector<float> matrix(node_count_ * hour_count);
    for (const Group& group : groups_) {
      float total = 0;
      for (const auto& [host, samples] : group.members) total += samples;
      const Row shares = shares_in(group);
      for (size_t node = 0; node < node_count_; ++node) matrix[node * hour_count + group.hour] += shares[node] * total;
    }
    return matrix;
  }

 private:
  // One hour and build.
  struct Group {
    size_t hour = 0;
    uint32_t build = 0;
    Row samples;
    std::vector<std::pair<size_t, float>> members;  // The host and the total of each cell.
  };

  static void add(Row& sums, const Row& row, float factor) {
    for (size_t node = 0; node < sums.size(); ++node) sums[node] += row[node] * factor;
  }

  Row shares_in(const Group& group) const {
    Row shares(node_count_);
    for (const auto& [host, total] : group.members) add(shares, leanings_[host], total);
    for (size_t node = 0; node < node_count_; ++node)
      shares[node] = shares[node] > 0 ? group.samples[node] / shares[node] : 0;
    return shares;
  }

  void fit_leanings() {
    std::vector<Row> expected(leanings_.size(), Row(node_count_, kSamplesOfPrior));
    for (const Group& group : groups_) {
      const Row shares = shares_in(group);
      for (const auto& [host, total] : group.members) add(expected[host], shares, total);
    }
    for (size_t host = 0; host < leanings_.size(); ++host) {
      for (size_t node = 0; node < node_count_; ++node)
        leanings_[host][node] = (samples_of_hosts_[host][node] + kSamplesOfPrior) / expected[host][node];
    }
  }

  size_t node_count_;
  std::vector<Group> groups_;
  std::vector<Row> samples_of_hosts_;
  std::vector<Row> leanings_;  // By host.
};

}  // namespace

std::vector<float> even_sums(const HourlyStacks& stacks, const std::vector<uint32_t>& images, size_t node_count,
                             const ServiceFacts& facts) {
  return Evener(stacks, images, node_count, facts).sums(stacks.hours.size());
}

uint64_t bytes_for_even_sums(const HourlyStacks& stacks, size_t node_count) {
  const size_t rows = stacks.by_process ? 2 * stacks.hours.size() + 3 * kMostHosts : stacks.cells.size();
  return rows * node_count * sizeof(float);
}

}  // namespace ingle::changes
