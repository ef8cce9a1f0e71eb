#include "store/interning.h"

#include <algorithm>
#include <set>

#include "base/number_bytes.h"
#include "profile/sample_builder.h"
#include "profile/tree_copy.h"
#include "store/vector.h"

namespace ingle {
namespace {

// Finds or adds a profile's stacks in both of a service's trees.
class StackInterner {
 public:
  StackInterner(const CallTree& source, LoggedTree& lines, LoggedTree& functions)
      : source_(source),
        lines_(lines),
        functions_(functions),
        nodes_(source),
        line_frames_(source, lines.builder(), Detail::kLines),
        function_frames_(source, functions.builder(), Detail::kFunctions) {}

  NodeId line_node(NodeId source_node) {
    return nodes_.map(source_node,
                      [this](NodeId parent, NodeId node) { return extend(parent, source_.node(node).frame); });
  }

 private:
  NodeId extend(NodeId parent, FrameId frame) {
    const NodeId node = lines_.builder().child(parent, line_frames_.copy(frame));
    AppendOnly<NodeId>& function_nodes = lines_.function_nodes();
    if (at(node) == function_nodes.size()) {
      function_nodes.push_back(functions_.builder().child(function_nodes[at(parent)], function_frames_.copy(frame)));
    }
    return node;
  }

  const CallTree& source_;
  LoggedTree& lines_;
  LoggedTree& functions_;
  NodeMap<NodeId> nodes_;
  FrameCopier line_frames_;
  FrameCopier function_frames_;
};

// Go's heap profiles label each sample with its object size. That would multiply the vector, and is summed away.
bool is_stored(const SampleLabel& label) { return label.key != "bytes" || !label.text.empty(); }

bool is_zero(const Profile& profile, size_t row) {
  return std::all_of(profile.columns.begin(), profile.columns.end(),
                     [&](const Column& column) { return column.is_zero(row); });
}

// The same values over the line tree.
Profile over_line_tree(const Profile& profile, LoggedTree& lines, LoggedTree& functions) {
  SampleBuilder out;
  for (const Column& column : profile.columns) out.add_column(column.type);
  std::vector<LabelSetId> labels;
  labels.reserve(profile.label_sets.size());
  for (LabelSet set : profile.label_sets) {
    std::erase_if(set, std::not_fn(is_stored));
    labels.push_back(out.intern(std::move(set)));
  }
  StackInterner stacks(profile.tree, lines, functions);
  for (size_t row = 0; row < profile.samples.size(); ++row) {
    if (is_zero(profile, row)) continue;
    const Sample& sample = profile.samples[row];
    const size_t out_row = out.row({stacks.line_node(sample.node), labels[at(sample.labels)]});
    for (size_t column = 0; column < profile.columns.size(); ++column) {
      std::visit([&](const auto& values) { out.add(out_row, column, values[row]); }, profile.columns[column].values);
    }
  }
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

EncodedProfile encode_profile(const Profile& profile, LoggedTree& lines, LoggedTree& functions) {
  Profile stored = over_line_tree(profile, lines, functions);
  EncodedProfile encoded;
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
