// From a location's lines to frames, for pprof and for OTLP, which has the same tables.
#pragma once

#include <span>
#include <vector>

#include "formats/pprof_message.h"
#include "profile/tree_builder.h"

namespace ingle::pprof {

// Appends one frame at least, the outermost first. `frame` has what all of them share, such as the mapping and the
// offset. `intern(index)` gives the StringId in `tree` of one of the message's strings.
template <class Intern>
void append_line_frames(Frame frame, std::span<const Line> lines, const Message& message, Intern intern,
                        TreeBuilder& tree, std::vector<FrameId>& frames) {
  if (lines.empty()) frames.push_back(tree.intern(frame));
  for (auto line = lines.rbegin(); line != lines.rend(); ++line) {
    const Function& function = message.functions[line->function];
    frame.name = intern(function.name);
    frame.system_name = intern(function.system_name);
    frame.file = intern(function.file);
    frame.start_line = function.start_line;
    frame.line = line->line;
    frame.column = line->column;
    frame.inlined = line != lines.rbegin();
    frames.push_back(tree.intern(frame));
  }
}

}  // namespace ingle::pprof
