#include "profile/filter.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/text.h"
#include "profile/profile_builder.h"
#include "profile/tree_copy.h"

namespace ingle {
namespace {

// What a stack holds.
enum Seen : uint32_t { kFocus = 1, kIgnore = 2 };

// Whether each frame matches a pattern, worked out when it is first asked.
class FrameTest {
 public:
  FrameTest(const CallTree& tree, const std::optional<Pattern>& pattern)
      : tree_(tree),
        pattern_(pattern),
        strings_(pattern ? tree.size().strings : 0),
        frames_(pattern ? tree.size().frames : 0) {}

  // False if there is no pattern.
  bool operator()(NodeId node) {
    if (!pattern_) return false;
    const FrameId id = tree_.node(node).frame;
    if (!frames_[at(id)]) frames_[at(id)] = test(id);
    return *frames_[at(id)];
  }

  bool matched_nothing() const { return pattern_ && std::find(frames_.begin(), frames_.end(), true) == frames_.end(); }

 private:
  bool test(FrameId id) {
    const Frame& frame = tree_.frame(id);
    const bool by_name = frame.name != kEmptyString ? test(frame.name) : pattern_->matches(tree_.function_name(id));
    return by_name || test(frame.file) || test(tree_.mapping(frame.mapping).file);
  }

  bool test(StringId id) {
    if (!strings_[at(id)]) strings_[at(id)] = id != kEmptyString && pattern_->matches(tree_.text(id));
    return *strings_[at(id)];
  }

  const CallTree& tree_;
  const std::optional<Pattern>& pattern_;
  std::vector<std::optional<bool>> strings_;
  std::vector<std::optional<bool>> frames_;
};

void warn_of_no_match(Profile& profile, const FrameTest& test, std::string_view part,
                      const std::optional<Pattern>& pattern) {
  if (!test.matched_nothing() || profile.samples.empty()) return;
  profile.warnings.push_back(fmt::format("{}: no function or file matches {}", part, in_quotes(pattern->text())));
}

void keep_rows(Profile& profile, const std::vector<bool>& kept) {
  const auto compact = [&](auto& list) {
    size_t size = 0;
    for (size_t row = 0; row < kept.size(); ++row) {
      if (kept[row]) list[size++] = list[row];
    }
    list.resize(size);
  };
  compact(profile.samples);
  for (Column& column : profile.columns) std::visit(compact, column.values);
}

void warn_of_unknown_labels(Profile& profile, const std::vector<LabelMatcher>& where) {
  std::set<std::string> names;
  for (const LabelSet& labels : profile.label_sets) {
    for (const SampleLabel& label : labels) names.insert(printable(label.key));
  }
  for (const LabelMatcher& matcher : where) {
    if (names.contains(printable(matcher.name))) continue;
    profile.warnings.push_back(
        fmt::format("no sample has the label {}; {}", in_quotes(matcher.name),
                    names.empty() ? "there are none" : "there are " + join({names.begin(), names.end()}, ", ")));
  }
}

void choose_by_label(Profile& profile, const std::vector<LabelMatcher>& where) {
  warn_of_unknown_labels(profile, where);
  std::vector<bool> fits;
  for (const LabelSet& labels : profile.label_sets) {
    fits.push_back(std::all_of(where.begin(), where.end(), [&](const LabelMatcher& m) { return m.matches(labels); }));
  }
  std::vector<bool> kept;
  for (const Sample& sample : profile.samples) kept.push_back(fits[at(sample.labels)]);
  keep_rows(profile, kept);
}

void choose_by_frame(Profile& profile, const Filter& filter) {
  FrameTest focus(profile.tree, filter.focus);
  FrameTest ignore(profile.tree, filter.ignore);
  NodeMap<uint32_t> seen(profile.tree);
  const auto extend = [&](uint32_t above, NodeId node) {
    return above | (focus(node) ? kFocus : 0U) | (ignore(node) ? kIgnore : 0U);
  };
  std::vector<bool> kept;
  for (const Sample& sample : profile.samples)
    kept.push_back(seen.map(sample.node, extend) == (filter.focus ? kFocus : 0U));
  warn_of_no_match(profile, focus, "focus", filter.focus);
  warn_of_no_match(profile, ignore, "ignore", filter.ignore);
  keep_rows(profile, kept);
}

// Copies the stacks of a profile into a new tree, without the frames that the filter takes out.
class StackEditor {
 public:
  StackEditor(Profile& in, const Filter& filter)
      : in_(in),
        filter_(filter),
        hide_(in.tree, filter.hide),
        show_(in.tree, filter.show),
        show_from_(in.tree, filter.show_from),
        prune_from_(in.tree, filter.prune_from),
        frames_(in.tree, out_.tree(), Detail::kAddresses) {}

  Profile edit() && {
    if (in_.tree.size().mappings > 1) frames_.copy(MappingId{1});  // The main binary stays the first mapping.
    for (const Column& column : in_.columns) out_.samples().add_column(column.type, column.profiles);
    std::vector<LabelSetId> labels;
    for (const LabelSet& set : in_.label_sets) labels.push_back(out_.samples().intern(set));

    NodeMap<NodeId> images(in_.tree);
    for (size_t row = 0; row < in_.samples.size(); ++row) {
      const Sample& sample = in_.samples[row];
      const NodeId image = images.map(sample.node, [this](NodeId parent, NodeId node) { return extend(parent, node); });
      if (image == kRoot && (sample.node != kRoot || filter_.show_from)) continue;
      add_row(row, {cuts_[at(image)] != kRoot ? cuts_[at(image)] : image, labels[at(sample.labels)]});
    }
    return finish();
  }

 private:
  NodeId extend(NodeId parent, NodeId node) {
    const bool starts = show_from_(node);
    const bool ends = prune_from_(node);
    const bool hidden = hide_(node);
    if ((filter_.show && !show_(node)) || hidden || (filter_.show_from && parent == kRoot && !starts)) return parent;
    const NodeId image = out_.tree().child(parent, frames_.copy(in_.tree.node(node).frame));
    if (at(image) == cuts_.size()) cuts_.push_back(ends ? image : cuts_[at(parent)]);
    return image;
  }

  void add_row(size_t row, Sample sample) {
    const size_t out_row = out_.samples().row(sample);
    for (size_t column = 0; column < in_.columns.size(); ++column) {
      std::visit([&](const auto& values) { out_.samples().add(out_row, column, values[row]); },
                 in_.columns[column].values);
    }
  }

  Profile finish() {
    warn_of_no_match(in_, hide_, "hide", filter_.hide);
    warn_of_no_match(in_, show_, "show", filter_.show);
    warn_of_no_match(in_, show_from_, "show_from", filter_.show_from);
    warn_of_no_match(in_, prune_from_, "prune_from", filter_.prune_from);
    Profile edited = std::move(out_).finish();
    edited.metadata = std::move(in_.metadata);
    edited.warnings = std::move(in_.warnings);
    return edited;
  }

  Profile& in_;
  const Filter& filter_;
  FrameTest hide_;
  FrameTest show_;
  FrameTest show_from_;
  FrameTest prune_from_;
  ProfileBuilder out_;
  FrameCopier frames_;
  std::vector<NodeId> cuts_ = {kRoot};  // For each new node, the last one on its path that prune_from matches.
};

}  // namespace

std::vector<uint8_t> focused_nodes(const CallTree& tree, const Filter& filter) {
  FrameTest focus(tree, filter.focus);
  FrameTest ignore(tree, filter.ignore);
  std::vector<uint8_t> seen(tree.size().nodes);
  for (uint32_t id = 1; id < seen.size(); ++id) {
    const NodeId node{id};
    seen[id] = static_cast<uint8_t>(seen[at(tree.node(node).parent)] | (focus(node) ? kFocus : 0U) |
                                    (ignore(node) ? kIgnore : 0U));
  }
  for (uint8_t& state : seen) state = state == (filter.focus ? kFocus : 0U) ? 1 : 0;
  return seen;
}

Profile filtered(Profile profile, const Filter& filter) {
  if (!filter.where.empty()) choose_by_label(profile, filter.where);
  if (filter.focus || filter.ignore) choose_by_frame(profile, filter);
  return filter.changes_stacks() ? StackEditor(profile, filter).edit() : std::move(profile);
}

void divide_values(Profile& profile, double work) {
  const int64_t whole = work == std::trunc(work) && work < 0x1p62 ? static_cast<int64_t>(work) : 0;
  for (Column& column : profile.columns) {
    if (auto* integers = std::get_if<std::vector<int64_t>>(&column.values)) {
      if (whole != 0 && std::all_of(integers->begin(), integers->end(), [&](int64_t v) { return v % whole == 0; })) {
        for (int64_t& value : *integers) value /= whole;
        continue;
      }
      column.values = std::vector<double>(integers->begin(), integers->end());
    }
    for (double& value : std::get<std::vector<double>>(column.values)) value /= work;
  }
}

}  // namespace ingle
