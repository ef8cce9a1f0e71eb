#include "grafana/levels.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "analysis/name_tree.h"
#include "base/varint.h"

namespace ingle::grafana {
namespace {

constexpr size_t kDefaultNodes = 8192;
constexpr size_t kMostNodes = 1'000'000;

// A side that is wider is scaled down to this, so that two can be added.
constexpr int64_t kWidest = (int64_t{1} << 62) - 1;

// Each value takes over the rounding error of those before it.
std::vector<int64_t> as_widths(std::vector<double> values) {
  double sum = 0;
  for (double& value : values) sum += value = value > 0 && std::isfinite(value) ? value : 0;
  const double scale = std::min(1.0, static_cast<double>(kWidest) * 0.99 / std::max(sum, 1.0));
  std::vector<int64_t> widths(values.size());
  double error = 0;
  for (size_t i = 0; i < values.size(); ++i) {
    if (values[i] == 0) continue;
    const double wanted = values[i] * scale + error;
    widths[i] = std::max<int64_t>(std::llround(wanted), 0);
    error = wanted - static_cast<double>(widths[i]);
  }
  return widths;
}

std::vector<int64_t> as_widths(std::vector<int64_t> values) {
  int64_t sum = 0;
  for (int64_t& value : values) sum += value = std::max<int64_t>(value, 0);
  return sum <= kWidest ? values : as_widths(std::vector<double>(values.begin(), values.end()));
}

// Not zero where any column has a value.
Column any_of_columns(const Profile& profile) {
  std::vector<int64_t> used(profile.samples.size());
  for (const Column& column : profile.columns) {
    for (size_t row = 0; row < used.size(); ++row) used[row] |= column.is_zero(row) ? 0 : 1;
  }
  return {.values = std::move(used)};
}

class Pruner {
 public:
  explicit Pruner(const Profile& profile) : all_(profile, any_of_columns(profile)), name_ids_(all_.names.size()) {
    out_.sides = profile.columns.size();
    for (size_t side = 0; side < out_.sides; ++side) {
      selves_[side] = std::visit([&](const auto& values) { return as_widths(all_.self_values(values)); },
                                 profile.columns[side].values);
      totals_[side] = all_.subtree_sums(selves_[side]);
    }
  }

  FlameTree prune(size_t count) && {
    const std::vector<uint32_t> kept = widest(count);
    out_.names = {"total"};
    add(0, 0);
    for (size_t i = 0; i < out_.nodes.size(); ++i) {
      if (origins_[i] != kPruned) add_children(i, kept);
    }
    return std::move(out_);
  }

 private:
  static constexpr uint32_t kPruned = UINT32_MAX;

  int64_t width(uint32_t node) const { return std::max(totals_[0][node], totals_[out_.sides - 1][node]); }

  // By parent, and then by name. A parent is no narrower than its child and has a lower id, so it is there too.
  std::vector<uint32_t> widest(size_t count) const {
    std::vector<uint32_t> nodes;
    for (uint32_t node = 1; node < all_.nodes.size(); ++node) {
      if (width(node) > 0) nodes.push_back(node);
    }
    if (nodes.size() > count) {
      std::nth_element(nodes.begin(), nodes.begin() + static_cast<ptrdiff_t>(count), nodes.end(),
                       [&](uint32_t a, uint32_t b) { return std::pair(-width(a), a) < std::pair(-width(b), b); });
      nodes.resize(count);
    }
    const auto key = [&](uint32_t node) {
      return std::tie(all_.nodes[node].parent, all_.names[all_.nodes[node].name]);
    };
    std::sort(nodes.begin(), nodes.end(), [&](uint32_t a, uint32_t b) { return key(a) < key(b); });
    return nodes;
  }

  // `id` is 0 until the name is first used.
  uint32_t name_id(uint32_t& id, std::string_view name) {
    if (id != 0) return id;
    out_.names.emplace_back(name);
    return id = static_cast<uint32_t>(out_.names.size() - 1);
  }

  void add(uint32_t origin, uint32_t name) {
    FlameTree::Node& node = out_.nodes.emplace_back(FlameTree::Node{name});
    origins_.push_back(origin);
    for (size_t side = 0; side < out_.sides; ++side) {
      node.self[side] = selves_[side][origin];
      node.total[side] = totals_[side][origin];
    }
  }

  void add_children(size_t index, const std::vector<uint32_t>& kept) {
    const uint32_t parent = origins_[index];
    const size_t first = out_.nodes.size();
    auto child =
        std::partition_point(kept.begin(), kept.end(), [&](uint32_t node) { return all_.nodes[node].parent < parent; });
    for (; child != kept.end() && all_.nodes[*child].parent == parent; ++child) {
      const uint32_t name = all_.nodes[*child].name;
      add(*child, name_id(name_ids_[name], all_.names[name]));
    }
    std::array<int64_t, 2> rest{};
    for (size_t side = 0; side < out_.sides; ++side) {
      rest[side] = totals_[side][parent] - selves_[side][parent];
      for (size_t i = first; i < out_.nodes.size(); ++i) rest[side] -= out_.nodes[i].total[side];
    }
    if (rest[0] != 0 || rest[1] != 0) {
      out_.nodes.push_back({.name = name_id(other_id_, "other"), .self = rest, .total = rest});
      origins_.push_back(kPruned);
    }
    out_.nodes[index].first_child = static_cast<uint32_t>(first);
    out_.nodes[index].child_count = static_cast<uint32_t>(out_.nodes.size() - first);
  }

  NameTree all_;
  std::array<std::vector<int64_t>, 2> selves_;  // By side, and node of all_.
  std::array<std::vector<int64_t>, 2> totals_;
  std::vector<uint32_t> name_ids_;  // In out_, by name of all_.
  uint32_t other_id_ = 0;
  FlameTree out_;
  std::vector<uint32_t> origins_;  // In all_, by node of out_.
};

}  // namespace

FlameTree flame_tree(const Profile& profile, int64_t max_nodes) {
  // A negative number turns into a huge one.
  return Pruner(profile).prune(max_nodes == 0 ? kDefaultNodes : std::min(static_cast<size_t>(max_nodes), kMostNodes));
}

std::vector<std::vector<int64_t>> levels_of(const FlameTree& tree) {
  std::vector<std::vector<int64_t>> levels;
  std::vector<std::array<int64_t, 2>> starts(tree.nodes.size());
  std::array<int64_t, 2> last_ends{};
  size_t next_level = 0;  // Its first node.
  for (size_t i = 0; i < tree.nodes.size(); ++i) {
    const FlameTree::Node& node = tree.nodes[i];
    if (i == next_level) {
      levels.emplace_back();
      last_ends = {};
      next_level = SIZE_MAX;
    }
    if (node.child_count > 0) next_level = std::min<size_t>(next_level, node.first_child);
    for (size_t side = 0; side < tree.sides; ++side) {
      levels.back().insert(levels.back().end(), {starts[i][side] - last_ends[side], node.total[side], node.self[side]});
      last_ends[side] = starts[i][side] + node.total[side];
      int64_t start = starts[i][side] + node.self[side];
      for (size_t child = node.first_child; child < node.first_child + node.child_count; ++child) {
        starts[child][side] = start;
        start += tree.nodes[child].total[side];
      }
    }
    levels.back().push_back(node.name);
  }
  return levels;
}

int64_t largest_self(const FlameTree& tree) {
  int64_t largest = 0;
  for (const FlameTree::Node& node : tree.nodes) largest = std::max({largest, node.self[0], node.self[1]});
  return largest;
}

std::string tree_bytes(const FlameTree& tree) {
  std::string out;
  if (tree.nodes[0].total[0] == 0) return out;
  for (std::vector<uint32_t> waiting = {0}; !waiting.empty();) {
    const FlameTree::Node& node = tree.nodes[waiting.back()];
    append_sized_bytes(out, waiting.back() == 0 ? std::string_view() : tree.names[node.name]);
    append_varint(out, node.self[0]);
    append_varint(out, node.child_count);
    waiting.pop_back();
    for (uint32_t i = 0; i < node.child_count; ++i) waiting.push_back(node.first_child + i);
  }
  return out;
}

}  // namespace ingle::grafana
