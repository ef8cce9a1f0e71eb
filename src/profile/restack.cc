#include "profile/restack.h"

#include "profile/sample_builder.h"
#include "profile/tree_copy.h"

namespace ingle {

Profile with_stacks(Profile profile, const TreeBuilder& tree, const std::function<NodeId(NodeId, NodeId)>& extend) {
  NodeMap<NodeId> images(profile.tree);
  SampleBuilder samples;
  samples.reserve(profile.samples.size());
  std::vector<uint32_t> rows;
  rows.reserve(profile.samples.size());
  for (const Sample& sample : profile.samples) {
    rows.push_back(static_cast<uint32_t>(samples.row({images.map(sample.node, std::cref(extend)), sample.labels})));
  }
  for (const Column& column : profile.columns) {
    samples.add(rows, samples.add_column(column.type, column.profiles), column.values);
  }
  Profile out = std::move(samples).finish(tree.snapshot());
  out.label_sets = std::move(profile.label_sets);
  out.metadata = std::move(profile.metadata);
  out.warnings = std::move(profile.warnings);
  return out;
}

}  // namespace ingle
