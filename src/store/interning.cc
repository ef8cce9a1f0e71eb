#include "store/interning.h"

#include <algorithm>
#include <set>
#include <utility>

#include "base/digest_chain.h"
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

// A new stack mostly leaves the known ones near its leaf, and each step through a large tree waits for memory. So the
// beginnings of stacks are remembered too, at every few places, and a walk starts from the longest that is known.
class LazyInterner {
 public:
  LazyInterner(const LazyStacks& stacks, LoggedTree& lines, LoggedTree& functions)
      : stacks_(stacks),
        lines_(lines),
        functions_(functions),
        known_(lines.known_stacks()),
        place_digests_(stacks.place_digests()),
        runs_(place_digests_.size()) {
    path_.reserve(kUsualPlaces);
    marks_.reserve(kUsualPlaces / kStride);
    places_.reserve(kUsualPlaces / kStride);
  }

  std::vector<NodeId> intern(const std::vector<uint32_t>& rows) {
    const std::span<const Digest128> digests = stacks_.stack_digests();
    std::vector<NodeId> nodes(rows.size());
    std::vector<Walk> walks;
    for (size_t i = 0; i < rows.size(); ++i) {
      if (const size_t ahead = i + StackTable::kLookAhead; ahead < rows.size())
        known_.stacks.prefetch(digests[rows[ahead]]);
      const std::optional<NodeId> node = known_.stacks.find(digests[rows[i]]);
      node ? void(nodes[i] = *node) : walks.push_back(plan_walk(i, rows[i]));
    }
    for (Walk& walk : walks) skip_known_beginning(walk);
    find_places();
    for (const Walk& walk : walks) {
      nodes[walk.index] = take(walk);
      known_.stacks.add(digests[rows[walk.index]], nodes[walk.index]);
    }
    return nodes;
  }

 private:
  static constexpr size_t kStride = 4;          // Places from one remembered beginning to the next.
  static constexpr size_t kUsualPlaces = 2048;  // In all the unknown stacks of an upload.

  struct Walk {
    size_t index = 0;  // Among the rows.
    NodeId from = kRoot;
    size_t begin = 0;  // These two are in path_.
    size_t end = 0;
    size_t first_mark = 0;  // In marks_: the digest of the stack up to kStride places after `begin`.

    size_t mark_count() const { return (end - begin) / kStride; }
  };

  Walk plan_walk(size_t index, uint32_t row) {
    const std::span<const LazyStacks::Place> places = stacks_.places_of(row);
    const Walk walk{index, kRoot, path_.size(), path_.size() + places.size(), marks_.size()};
    path_.insert(path_.end(), places.rbegin(), places.rend());
    Digest128 digest = kEmptyList;
    for (size_t mark = 0; mark < walk.mark_count(); ++mark) {
      for (const LazyStacks::Place place : std::span(path_).subspan(walk.begin + mark * kStride, kStride))
        digest = chained(digest, place_digests_[place]);
      marks_.push_back(digest);
      if (mark + 2 >= walk.mark_count()) known_.stacks.prefetch(digest);
    }
    return walk;
  }

  // Also notes the places that are left.
  void skip_known_beginning(Walk& walk) {
    for (size_t marks = walk.mark_count(); marks > 0; --marks) {
      const std::optional<NodeId> node = known_.stacks.find(marks_[walk.first_mark + marks - 1]);
      if (!node) continue;
      walk = {walk.index, *node, walk.begin + marks * kStride, walk.end, walk.first_mark + marks};
      __builtin_prefetch(&lines_.function_nodes()[at(*node)]);
      break;
    }
    for (size_t i = walk.begin; i < walk.end; ++i) {
      if (std::exchange(runs_[path_[i]].end, 1) != 0) continue;
      known_.places.prefetch(place_digests_[path_[i]]);
      places_.push_back(path_[i]);
    }
  }

  void find_places() {
    std::erase_if(places_, [&](LazyStacks::Place place) {
      const std::optional<KnownStacks::Run>& run = known_.places.find(place_digests_[place]);
      if (!run) return false;
      runs_[place] = *run;
      __builtin_prefetch(&known_.frames[run->begin]);
      return true;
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
      runs_[places_[i]] = known_.places.find_or_add(place_digests_[places_[i]], [&] { return run; });
    }
  }

  NodeId take(const Walk& walk) {
    NodeId node = walk.from;
    for (size_t done = 1; done <= walk.end - walk.begin; ++done) {
      const KnownStacks::Run run = runs_[path_[walk.begin + done - 1]];
      for (const KnownStacks::FramePair& frame : std::span(known_.frames).subspan(run.begin, run.end - run.begin))
        node = child_in_both(lines_, functions_, node, frame.line, [&] { return frame.function; });
      if (done % kStride == 0) known_.stacks.add(marks_[walk.first_mark + done / kStride - 1], node);
    }
    return node;
  }

  const LazyStacks& stacks_;
  LoggedTree& lines_;
  LoggedTree& functions_;
  KnownStacks& known_;
  std::span<const Digest128> place_digests_;
  std::vector<LazyStacks::Place> path_;  // The unknown stacks one after another, each outermost first.
  std::vector<Digest128> marks_;
  std::vector<KnownStacks::Run> runs_;     // By place. Only those that are walked are filled in.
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
