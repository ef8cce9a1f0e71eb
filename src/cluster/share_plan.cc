#include "cluster/share_plan.h"

#include <algorithm>
#include <optional>

#include "base/number_bytes.h"

namespace ingle::cluster {
namespace {

using NodeIds = std::vector<int64_t>;
using Loads = std::map<int64_t, size_t>;

// The targets that the same nodes offer. Any of them can stand in for any other.
struct Group {
  Shares placed;  // The last to come is last, and the first to move on.
  TargetKeys homeless;
};

int64_t least_loaded(const NodeIds& nodes, Loads& loads) {
  return *std::min_element(nodes.begin(), nodes.end(), [&](int64_t a, int64_t b) { return loads[a] < loads[b]; });
}

std::map<NodeIds, Group> group_targets(const Shares& offers, const Shares& before, Loads& loads) {
  std::map<TargetKey, NodeIds> offered_by;
  for (const auto& [node, keys] : offers) {
    for (const TargetKey key : keys) offered_by[key].push_back(node);
  }
  std::map<TargetKey, int64_t> homes;
  for (const auto& [node, keys] : before) {
    for (const TargetKey key : keys) homes[key] = node;
  }
  std::map<NodeIds, Group> groups;
  for (const auto& [key, nodes] : offered_by) {
    const auto home = homes.find(key);
    if (home != homes.end() && std::binary_search(nodes.begin(), nodes.end(), home->second)) {
      groups[nodes].placed[home->second].push_back(key);
      ++loads[home->second];
    } else {
      groups[nodes].homeless.push_back(key);
    }
  }
  return groups;
}

// Each move lowers the sum of the squares of the loads, so moves come to an end.
bool move_one(const NodeIds& nodes, Group& group, Loads& loads) {
  std::optional<int64_t> from;
  for (const auto& [node, keys] : group.placed) {
    if (!keys.empty() && (!from || loads[node] > loads[*from])) from = node;
  }
  const int64_t to = least_loaded(nodes, loads);
  if (!from || loads[*from] < loads[to] + 2) return false;
  group.placed[to].push_back(group.placed[*from].back());
  group.placed[*from].pop_back();
  --loads[*from];
  ++loads[to];
  return true;
}

}  // namespace

Shares share_out(const Shares& offers, const Shares& before) {
  Loads loads;
  std::map<NodeIds, Group> groups = group_targets(offers, before, loads);
  for (auto& [nodes, group] : groups) {
    for (const TargetKey key : group.homeless) {
      const int64_t node = least_loaded(nodes, loads);
      group.placed[node].push_back(key);
      ++loads[node];
    }
  }
  for (bool moved = true; moved;) {
    moved = false;
    for (auto& [nodes, group] : groups) moved |= move_one(nodes, group, loads);
  }

  Shares shares;
  for (const auto& [nodes, group] : groups) {
    for (const auto& [node, keys] : group.placed) shares[node].insert(shares[node].end(), keys.begin(), keys.end());
  }
  for (auto& [node, keys] : shares) std::sort(keys.begin(), keys.end());
  return shares;
}

std::string encode_shares(const Shares& shares) {
  std::string bytes;
  for (const auto& [node, keys] : shares) {
    append_varint(bytes, static_cast<uint64_t>(node));
    append_varint(bytes, keys.size());
    for (const TargetKey key : keys) append_fixed(bytes, key);
  }
  return bytes;
}

Result<Shares> decode_shares(std::string_view bytes) {
  Shares shares;
  Cursor in(bytes);
  while (!in.at_end()) {
    TargetKeys& keys = shares[static_cast<int64_t>(in.varint())];
    keys.resize(in.count());
    for (TargetKey& key : keys) key = read_fixed(in);
  }
  if (in.failed()) return fail(Fault::kInternal, "a list of scrape targets in the database is damaged");
  return shares;
}

}  // namespace ingle::cluster
