#include "analysis/lines.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "profile/tree_copy.h"
#include "symbols/place.h"

namespace ingle {
namespace {

// A column's values by node: those of its own samples, and those of its subtree.
class NodeValues {
 public:
  NodeValues() = default;
  NodeValues(const Profile& profile, const Column& column) {
    std::visit([&](const auto& values) { add_up(profile, values); }, column.values);
  }

  Number self(uint32_t node) const { return get(self_, node); }
  Number total(uint32_t node) const { return get(total_, node); }

 private:
  template <class V>
  void add_up(const Profile& profile, const std::vector<V>& values) {
    std::vector<V> sums(profile.tree.size().nodes);
    for (size_t row = 0; row < values.size(); ++row) sums[at(profile.samples[row].node)] += values[row];
    self_ = sums;
    for (uint32_t node = profile.tree.size().nodes - 1; node > 0; --node) {
      sums[at(profile.tree.node(NodeId{node}).parent)] += sums[node];
    }
    total_ = std::move(sums);
  }

  static Number get(const Values& values, uint32_t node) {
    return std::visit([node](const auto& list) { return list.empty() ? Number() : Number(list[node]); }, values);
  }

  Values self_;
  Values total_;
};

struct Tally {
  Sum self;
  Sum total;
  Sum objects;
  uint32_t times_on_stack = 0;
  bool inlined = true;

  Cost cost() const { return {self.value(), total.value(), objects.value()}; }
};

struct LineTally : Tally {
  std::map<std::string, Tally> calls;
};

struct FunctionTally : Tally {
  int64_t start_line = 0;
  std::map<int64_t, LineTally> lines;
};

// What a frame adds to. Null for a frame of a function that is not listed.
struct Site {
  std::string name;
  FunctionTally* function = nullptr;
  LineTally* line = nullptr;
};

// Walks the stacks of a profile depth first, so that it knows what is on the stack already.
class Walk {
 public:
  Walk(const Profile& profile, const Column& column, const Column* objects, const FunctionSearch& search)
      : tree_(profile.tree),
        search_(search),
        values_(profile, column),
        objects_(objects != nullptr ? NodeValues(profile, *objects) : NodeValues()) {
    run(profile.samples);
  }

  const auto& functions() const { return functions_; }

  // Of every function, listed or not, in order.
  std::vector<std::string> names() const {
    std::vector<std::string> names;
    names.reserve(matches_.size());
    for (const auto& entry : matches_) names.push_back(entry.first);
    std::sort(names.begin(), names.end());
    return names;
  }

 private:
  void run(const std::vector<Sample>& samples) {
    // 0 ends both lists, since the root is nobody's child.
    std::vector<uint32_t> first_child(tree_.size().nodes);
    std::vector<uint32_t> next_sibling(first_child.size());
    std::vector<bool> linked(first_child.size());
    for (const Sample& sample : samples) {
      for (uint32_t node = at(sample.node); node != 0 && !linked[node]; node = parent(node)) {
        next_sibling[node] = std::exchange(first_child[parent(node)], node);
        linked[node] = true;
      }
    }
    for (uint32_t node = first_child[0]; node != 0;) {
      enter(node);
      if (first_child[node] != 0) {
        node = first_child[node];
        continue;
      }
      for (; node != 0 && next_sibling[node] == 0; node = parent(node)) leave();
      if (node != 0) leave();
      node = next_sibling[node];
    }
  }

  uint32_t parent(uint32_t node) const { return at(tree_.node(NodeId{node}).parent); }

  void enter(uint32_t node) {
    const Site& site = site_of(tree_.node(NodeId{node}).frame);
    LineTally* caller = stack_.empty() ? nullptr : stack_.back().line;
    const Step step{site.function, site.line, caller != nullptr ? &caller->calls[site.name] : nullptr};
    for (Tally* tally : step.tallies()) {
      if (tally == nullptr) continue;
      tally->self.add(values_.self(node));
      tally->inlined = tally->inlined && tree_.frame_of(NodeId{node}).inlined;
      if (tally->times_on_stack++ != 0) continue;
      tally->total.add(values_.total(node));
      tally->objects.add(objects_.total(node));
    }
    stack_.push_back(step);
  }

  void leave() {
    for (Tally* tally : stack_.back().tallies()) {
      if (tally != nullptr) --tally->times_on_stack;
    }
    stack_.pop_back();
  }

  const Site& site_of(FrameId id) {
    const auto [entry, is_new] = sites_.try_emplace(id);
    Site& site = entry->second;
    if (!is_new) return site;
    const Frame& frame = tree_.frame(id);
    Place place = place_of(tree_, id);
    site.name = place.function;
    const auto [match, is_new_name] = matches_.try_emplace(site.name);
    if (is_new_name) match->second = search_.matches(site.name);
    if (!match->second || !search_.allows(place)) return site;

    const bool is_anonymous = frame.start_line > 0 && declared_name(site.name).empty();
    site.function = &functions_[{site.name, std::move(place.file), is_anonymous ? frame.start_line : 0}];
    site.line = &site.function->lines[place.line];
    int64_t& start = site.function->start_line;
    if (frame.start_line > 0 && (start == 0 || frame.start_line < start)) start = frame.start_line;
    return site;
  }

  struct Step {
    FunctionTally* function;
    LineTally* line;
    Tally* call;

    std::array<Tally*, 3> tallies() const { return {function, line, call}; }
  };

  const CallTree& tree_;
  const FunctionSearch& search_;
  NodeValues values_;
  NodeValues objects_;
  std::unordered_map<FrameId, Site> sites_;
  std::unordered_map<std::string, bool> matches_;
  std::map<std::tuple<std::string, std::string, int64_t>, FunctionTally> functions_;  // By name, file and start.
  std::vector<Step> stack_;
};

double magnitude(Number number) { return std::abs(as_double(number)); }

std::vector<CallCost> calls_of(const LineTally& line) {
  std::vector<CallCost> calls;
  for (const auto& [name, call] : line.calls) {
    if (magnitude(call.total.value()) != 0) calls.push_back({name, call.total.value(), call.inlined});
  }
  std::stable_sort(calls.begin(), calls.end(),
                   [](const CallCost& a, const CallCost& b) { return magnitude(a.total) > magnitude(b.total); });
  return calls;
}

std::vector<LineCost> lines_of(const FunctionTally& function) {
  std::vector<LineCost> lines;
  for (const auto& [number, tally] : function.lines) {
    LineCost line{number, tally.cost(), calls_of(tally)};
    const bool has_value = magnitude(line.cost.self) != 0 || magnitude(line.cost.total) != 0 || !line.calls.empty();
    if (has_value) lines.push_back(std::move(line));
  }
  return lines;
}

const Column* objects_column(const Profile& profile, const Column& column) {
  constexpr std::string_view kSpace = "_space";
  const std::string& name = column.type.name;
  if (!name.ends_with(kSpace)) return nullptr;
  for (const Column& other : profile.columns) {
    if (other.type.name == name.substr(0, name.size() - kSpace.size()) + "_objects") return &other;
  }
  return nullptr;
}

}  // namespace

Result<Listing> list_lines(const Profile& profile, const Column& column, const FunctionSearch& search, size_t limit) {
  const Column* objects = objects_column(profile, column);
  const Walk walk(profile, column, objects, search);
  Listing listing{.objects_type = objects != nullptr ? objects->type.name : ""};
  std::vector<FunctionLines>& functions = listing.functions;
  for (const auto& [key, tally] : walk.functions()) {
    FunctionLines function{std::get<0>(key), std::get<1>(key), tally.start_line, tally.cost(), lines_of(tally)};
    if (!function.lines.empty()) functions.push_back(std::move(function));
  }
  std::stable_sort(functions.begin(), functions.end(), [](const FunctionLines& a, const FunctionLines& b) {
    return std::pair(magnitude(a.cost.total), magnitude(a.cost.self)) >
           std::pair(magnitude(b.cost.total), magnitude(b.cost.self));
  });
  listing.function_count = functions.size();
  if (limit != 0 && limit < functions.size()) functions.resize(limit);

  listing.matches_in_other_types = functions.empty() && !walk.functions().empty();
  if (!walk.functions().empty()) return listing;
  listing.near_names = search.near_names(walk.names());
  const Error* error = search.syntax_error();
  if (error != nullptr && listing.near_names.empty()) return Failure(*error);
  return listing;
}

std::vector<Number> totals_by_labels(const Profile& profile, const Column& column, const FunctionSearch& search) {
  const CallTree& tree = profile.tree;
  std::vector<std::optional<bool>> frame_matches(tree.size().frames);
  const auto extend = [&](uint32_t above, NodeId node) -> uint32_t {
    if (above != 0) return 1;
    const FrameId frame = tree.node(node).frame;
    std::optional<bool>& matches = frame_matches[at(frame)];
    if (!matches) {
      const Place place = place_of(tree, frame);
      matches = search.matches(place.function) && search.allows(place);
    }
    return *matches ? 1 : 0;
  };
  NodeMap<uint32_t> holds_match(tree);
  std::vector<Sum> sums(profile.label_sets.size());
  for (size_t row = 0; row < profile.samples.size(); ++row) {
    const Sample& sample = profile.samples[row];
    if (holds_match.map(sample.node, extend) == 0) continue;
    sums[at(sample.labels)].add(std::visit([row](const auto& values) { return Number(values[row]); }, column.values));
  }
  std::vector<Number> totals(sums.size());
  std::transform(sums.begin(), sums.end(), totals.begin(), [](const Sum& sum) { return sum.value(); });
  return totals;
}

FunctionClues clues_of(const FunctionLines& function) {
  FunctionClues clues{function.name, function.file, function.start_line};
  for (const LineCost& line : function.lines) {
    if (line.line != 0) clues.lines.push_back(line.line);
  }
  return clues;
}

}  // namespace ingle
