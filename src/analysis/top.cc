#include "analysis/top.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "analysis/subject.h"
#include "base/text.h"
#include "profile/label_matcher.h"

namespace ingle {
namespace {

std::optional<Grouping> grouping_named(std::string_view name) {
  if (name == "function" || name == "functions") return Grouping::kFunction;
  if (name == "line" || name == "lines") return Grouping::kLine;
  if (name == "file" || name == "files") return Grouping::kFile;
  if (name == "package" || name == "packages") return Grouping::kPackage;
  return {};
}

template <class V>
std::vector<FunctionCost> add_up_by_name(const NameTree& tree, const std::vector<V>& values) {
  const std::vector<V> node_self = tree.self_values(values);
  const std::vector<V> node_total = tree.subtree_sums(node_self);
  const std::vector<bool> outermost = tree.outermost();
  std::vector<V> self(tree.names.size());
  std::vector<V> total(tree.names.size());
  for (size_t node = 1; node < tree.nodes.size(); ++node) {
    self[tree.nodes[node].name] += node_self[node];
    if (outermost[node]) total[tree.nodes[node].name] += node_total[node];
  }
  std::vector<FunctionCost> costs;
  costs.reserve(tree.names.size());
  const std::vector<FrameId> frames = tree.frames_of_names();
  for (size_t name = 0; name < tree.names.size(); ++name)
    costs.push_back({tree.names[name], self[name], total[name], frames[name]});
  return costs;
}

template <class V>
std::vector<FunctionCost> add_up_by_label(const Profile& profile, const std::vector<V>& values, std::string_view name) {
  std::vector<V> by_set(profile.label_sets.size());
  for (size_t row = 0; row < values.size(); ++row) by_set[at(profile.samples[row].labels)] += values[row];
  std::map<std::string, V> by_value;
  for (size_t set = 0; set < by_set.size(); ++set) {
    std::vector<std::string> texts;
    for (const SampleLabel& label : profile.label_sets[set]) {
      if (label.key == name) texts.push_back(label_text(label));
    }
    by_value[texts.empty() ? "(none)" : join(texts, ", ")] += by_set[set];
  }
  std::vector<FunctionCost> costs;
  costs.reserve(by_value.size());
  for (const auto& [text, sum] : by_value) costs.push_back({text, sum, sum});
  return costs;
}

}  // namespace

std::optional<std::string_view> TopOptions::label() const {
  if (grouping_named(group_by)) return {};
  return std::string_view(group_by).substr(group_by.starts_with("label:") ? 6 : 0);
}

Top top_functions(const Profile& profile, const Column& column, const TopOptions& options) {
  const auto grouping = grouping_named(options.group_by);
  const auto by_label = [&](const auto& values) { return add_up_by_label(profile, values, *options.label()); };
  Top top =
      rank(grouping ? costs_by_name(NameTree(profile, column, *grouping), column) : std::visit(by_label, column.values),
           options);
  if (!options.annotate) return top;
  top.categories = category_totals(profile, column);
  if (grouping != Grouping::kFunction) return top;
  for (const FunctionCost& row : top.functions) {
    top.places.push_back(
        {name_in(Grouping::kPackage, profile.tree, row.frame), name_in(Grouping::kFile, profile.tree, row.frame)});
  }
  return top;
}

std::vector<FunctionCost> costs_by_name(const NameTree& tree, const Column& column) {
  return std::visit([&](const auto& values) { return add_up_by_name(tree, values); }, column.values);
}

Top rank(std::vector<FunctionCost> rows, const TopOptions& options) {
  std::erase_if(rows, [](const FunctionCost& row) { return as_double(row.self) == 0 && as_double(row.total) == 0; });
  const auto key = [&](const FunctionCost& row) {
    const double self = -std::abs(as_double(row.self));
    const double total = -std::abs(as_double(row.total));
    const bool by_self = options.order == Order::kSelf;
    return std::tuple(by_self ? self : total, by_self ? total : self, std::string_view(row.name));
  };
  const size_t count = rows.size();
  const size_t kept = options.limit == 0 ? count : std::min(count, options.limit);
  std::partial_sort(rows.begin(), rows.begin() + static_cast<ptrdiff_t>(kept), rows.end(),
                    [&](const FunctionCost& a, const FunctionCost& b) { return key(a) < key(b); });
  rows.resize(kept);
  std::string group_by = options.group_by;
  if (grouping_named(group_by) && group_by.ends_with('s')) group_by.pop_back();
  return {std::move(rows), count, std::move(group_by)};
}

}  // namespace ingle
