#include "profile/tree_copy.h"

namespace ingle {

FrameCopier::FrameCopier(const CallTree& source, TreeBuilder& target, Detail detail)
    : source_(source),
      target_(target),
      detail_(detail),
      strings_(source.size().strings),
      frames_(source.size().frames) {}

MappingId FrameCopier::copy(MappingId id) {
  if (id == kNoMapping) return id;
  Mapping mapping = source_.mapping(id);
  mapping.file = copy(mapping.file);
  mapping.build_id = copy(mapping.build_id);
  return target_.intern(mapping);
}

FrameId FrameCopier::copy_new(Frame frame) {
  if (detail_ != Detail::kAddresses && frame.has_symbol()) {
    frame.mapping = kNoMapping;
    frame.offset = 0;
    frame.folded = false;
  }
  if (detail_ == Detail::kFunctions) frame.start_line = frame.line = frame.column = 0;
  frame.name = copy(frame.name);
  frame.system_name = copy(frame.system_name);
  frame.file = copy(frame.file);
  frame.mapping = copy(frame.mapping);
  return target_.intern(frame);
}

StringId FrameCopier::copy(StringId id) {
  StringId& known = strings_[at(id)];
  if (known == kEmptyString && id != kEmptyString) known = target_.intern(source_.text(id));
  return known;
}

}  // namespace ingle
