#include "formats/perf/rewrite.h"

#include "profile/restack.h"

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
  const CallTree source = profile.tree;
  TreeBuilder tree;
  std::vector<FrameId> frames(source.size().frames);
  return with_stacks(std::move(profile), tree, [&](NodeId parent, NodeId node) {
    const FrameId frame = source.node(node).frame;
    if (frames[at(frame)] == FrameId{}) frames[at(frame)] = changed_frame(source, frame, tree, change);
    return tree.child(parent, frames[at(frame)]);
  });
}

}  // namespace ingle::perf
