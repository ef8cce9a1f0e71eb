#include "store/interning.h"

#include <algorithm>
#include <set>
#include <utility>

#include "base/number_bytes.h"
#include "profile/sample_builder.h"
#include "profile/tree_copy.h"
#include "store/metric_columns.h"
#include "store/vector.h"

namespace ingle {
namespace {

// The child of a line node. A new one gets its function node, whose frame `function_frame()` gives.
template <class FunctionFrame>
NodeId child_in_both(LoggedTree& lines, LoggedTree& functions, NodeId parent, FrameId line_frame,
                     FunctionFrame function_frame) {
  const NodeId node = lines.builder().child(parent, line_frame);
  AppendOnly<NodeId>& function_nodes = lines.function_nodes();
  if (at(node) == function_nodes.size())
    function_nodes.push_back(functions.builder().child(function_nodes[at(parent)], function_frame()));
  return node;
}

// Both of these find or add the stacks of some rows, and return their line nodes.

std::vector<NodeId> intern_tree(const Profile& profile, const std::vector<uint32_t>& rows, LoggedTree& lines,
                                LoggedTree& functions) {
  FrameCopier line_frames(profile.tree, lines.builder(), Detail::kLines);
  FrameCopier function_frames(profile.tree, functions.builder(), Detail::kFunctions);
  const auto extend = [&](NodeId parent, NodeId node) {
    const FrameId frame = profile.tree.node(node).frame;
    return child_in_both(lines, functions, parent, line_frames.copy(frame),
                         [&] { return function_frames.copy(frame); });
  };
  NodeMap<NodeId> images(profile.tree);
  std::vector<NodeId> nodes;
  nodes.reserve(rows.size());
  for (const uint32_t row : rows) nodes.push_back(images.map(profile.samples[row].node, extend));
  return nodes;
}

class LazyInterner {
 public:
  LazyInterner(const LazyStacks& stacks, LoggedTree& lines, LoggedTree& functions)
      : stacks_(stacks),
        lines_(lines),
        functions_(functions),
        known_(lines.known_stacks()),
        runs_(stacks.place_digests().size()) {}

  std::vector<NodeId> intern(const std::vector<uint32_t>& rows) {
    const std::span<const Digest128> digests = stacks_.stack_digests();
    std::vector<NodeId> nodes(rows.size());
    std::vector<size_t> unknown;
    for (size_t i = 0; i < rows.size(); ++i) {
      if (const size_t ahead = i + DigestTable<NodeId>::kLookAhead; ahead < rows.size())
        known_.stacks.prefetch(digests[rows[ahead]]);
      const std::optional<NodeId>& node = known_.stacks.find(digests[rows[i]]);
      node ? void(nodes[i] = *node) : unknown.push_back(i);
    }
    for (const size_t i : unknown) note_places(rows[i]);
    find_places();
    for (const size_t i : unknown)
      nodes[i] = known_.stacks.find_or_add(digests[rows[i]], [&] { return walk(rows[i]); });
    return nodes;
  }

 private:
  void note_places(uint32_t row) {
    for (const LazyStacks::Place place : stacks_.places_of(row)) {
      if (std::exchange(runs_[place].end, 1) != 0) continue;
      known_.places.prefetch(stacks_.place_digests()[place]);
      places_.push_back(place);
    }
  }

  void find_places() {
    const std::span<const Digest128> digests = stacks_.place_digests();
    std::erase_if(places_, [&](LazyStacks::Place place) {
      const std::optional<KnownStacks::Run>& run = known_.places.find(digests[place]);
      if (run) runs_[place] = *run;
      return run.has_value();
    });
    if (places_.empty()) return;
    const LazyStacks::Spelling spelling = stacks_.spell(places_);
    FrameCopier line_frames(spelling.tree, lines_.builder(), Detail::kLines);
    FrameCopier function_frames(spelling.tree, functions_.builder(), Detail::kFunctions);
    const auto first = static_cast<uint32_t>(known_.frames.size());
    for (const FrameId frame : spelling.frames)
      known_.frames.push_back({line_frames.copy(frame), function_frames.copy(frame)});
    for (size_t i = 0; i < places_.size(); ++i) {
      const KnownStacks::Run run{first + (i == 0 ? 0 : spelling.ends[i - 1]), first + spelling.ends[i]};
      runs_[places_[i]] = known_.places.find_or_add(digests[places_[i]], [&] { return run; });
    }
  }

  NodeId walk(uint32_t row) {
    const std::span<const LazyStacks::Place> places = stacks_.places_of(row);
    NodeId node = kRoot;
    for (auto place = places.rbegin(); place != places.rend(); ++place) {
      for (uint32_t i = runs_[*place].begin; i < runs_[*place].end; ++i) {
        node =
            child_in_both(lines_, functions_, node, known_.frames[i].line, [&] { return known_.frames[i].function; });
      }
    }
    return node;
  }

  const LazyStacks& stacks_;
  LoggedTree& lines_;
  LoggedTree& functions_;
  KnownStacks& known_;
  std::vector<KnownStacks::Run> runs_;     // By place. Only those of unknown stacks are filled in.
  std::vector<LazyStacks::Place> places_;  // Those that are still to be found.
};

// Go's heap profiles label each sample with its object size. That would multiply the vector, and is summed away.
bool is_stored(const SampleLabel& label) { return label.key != "bytes" || !label.text.empty(); }

bool is_zero(const Profile& profile, size_t row) {
  return std::all_of(profile.columns.begin(), profile.columns.end(),
                     [&](const Column& column) { return column.is_zero(row); });
}

// The same values over the line tree.
Profile over_line_tree(const Upload& upload, LoggedTree& lines, LoggedTree& functions) {
  const Profile& profile = upload.profile;
  SampleBuilder out;
  for (const Column& column : profile.columns) out.add_column(column.type);
  std::vector<LabelSetId> labels;
  labels.reserve(profile.label_sets.size());
  for (LabelSet set : profile.label_sets) {
    std::erase_if(set, std::not_fn(is_stored));
    labels.push_back(out.intern(std::move(set)));
  }
  std::vector<uint32_t> rows;
  rows.reserve(profile.samples.size());
  for (uint32_t row = 0; row < profile.samples.size(); ++row) {
    if (!is_zero(profile, row)) rows.push_back(row);
  }
  const std::vector<NodeId> nodes = upload.stacks ? LazyInterner(*upload.stacks, lines, functions).intern(rows)
                                                  : intern_tree(profile, rows, lines, functions);
  out.reserve(rows.size());
  std::vector<uint32_t> out_rows(profile.samples.size());  // Any row will do for a sample that adds nothing.
  for (size_t i = 0; i < rows.size(); ++i)
    out_rows[rows[i]] = static_cast<uint32_t>(out.row({nodes[i], labels[at(profile.samples[rows[i]].labels)]}));
  for (size_t column = 0; column < profile.columns.size(); ++column)
    out.add(out_rows, column, profile.columns[column].values);
  return std::move(out).finish(lines.builder().snapshot());
}

}  // namespace

Shape shape_of(const std::string& name, const Profile& profile) {
  Shape shape{.name = name, .period = profile.metadata.period};
  for (const Column& column : profile.columns) shape.types.push_back(column.type);
  std::set<std::string_view> keys;
  for (const LabelSet& labels : profile.label_sets) {
    for (const SampleLabel& label : labels) {
      if (is_stored(label)) keys.insert(label.key);
    }
  }
  if (keys.size() > Shape::kMaxSampleKeys) keys = {""};
  shape.sample_keys.assign(keys.begin(), keys.end());
  return shape;
}

EncodedProfile encode_upload(const Upload& upload, LoggedTree& lines, LoggedTree& functions) {
  EncodedProfile encoded;
  if (upload.series.name == kMetricsKind) {
    for (const Column& column : upload.profile.columns) append_number(encoded.totals, column.total());
    return encoded;
  }
  Profile stored = over_line_tree(upload, lines, functions);
  std::vector<std::string> label_sets(stored.label_sets.size());
  for (size_t i = 0; i < label_sets.size(); ++i) append_label_set(label_sets[i], stored.label_sets[i]);
  std::vector<Amounts> columns;
  for (Column& column : stored.columns) {
    append_number(encoded.totals, column.total());
    std::visit([&](auto& values) { columns.emplace_back(std::move(values)); }, column.values);
  }
  encoded.vector = encode_vector(label_sets, stored.samples, columns);
  return encoded;
}

}  // namespace ingle
