#include "formats/perf/rewrite.h"

#include "profile/sample_builder.h"
#include "profile/tree_copy.h"

namespace ingle::perf {
namespace {

FrameId changed_frame(const CallTree& source, FrameId id, TreeBuilder& target,
                      const std::function<void(FrameFacts&)>& change) {
  Frame frame = source.frame(id);
  Mapping mapping = source.mapping(frame.mapping);
  FrameFacts facts{source.text(frame.name), source.text(mapping.file), source.text(mapping.build_id), frame.offset};
  change(facts);
  mapping.file = target.intern(facts.file);
  mapping.build_id = target.intern(facts.build_id);
  if (frame.mapping != kNoMapping) frame.mapping = target.intern(mapping);
  frame.name = target.intern(facts.name);
  frame.system_name = target.intern(source.text(frame.system_name));
  frame.file = target.intern(source.text(frame.file));
  return target.intern(frame);
}

}  // namespace

Profile with_changed_frames(Profile profile, const std::function<void(FrameFacts&)>& change) {
  const CallTree& source = profile.tree;
  TreeBuilder tree;
  std::vector<FrameId> frames(source.size().frames);
  const auto extend = [&](NodeId parent, NodeId node) {
    const FrameId frame = source.node(node).frame;
    if (frames[at(frame)] == FrameId{}) frames[at(frame)] = changed_frame(source, frame, tree, change);
    return tree.child(parent, frames[at(frame)]);
  };
  NodeMap<NodeId> nodes(source);
  SampleBuilder samples;
  samples.reserve(profile.samples.size());
  std::vector<uint32_t> rows;
  rows.reserve(profile.samples.size());
  for (const Sample& sample : profile.samples) {
    rows.push_back(static_cast<uint32_t>(samples.row({nodes.map(sample.node, extend), sample.labels})));
  }
  for (const Column& column : profile.columns) {
    samples.add(rows, samples.add_column(column.type, column.profiles), column.values);
  }
  Profile changed = std::move(samples).finish(tree.snapshot());
  changed.label_sets = std::move(profile.label_sets);
  changed.metadata = std::move(profile.metadata);
  changed.warnings = std::move(profile.warnings);
  return changed;
}

}  // namespace ingle::perf
