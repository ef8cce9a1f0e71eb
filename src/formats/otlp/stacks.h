// The stacks of a dictionary in the model: on demand for the store, or all at once for a file.
#pragma once

#include <memory>
#include <unordered_map>
#include <vector>

#include "formats/otlp/dictionary.h"
#include "profile/lazy_stacks.h"
#include "profile/tree_builder.h"

namespace ingle::otlp {

// `stacks` has the stack of each sample. The result is for one thread at a time.
std::shared_ptr<const LazyStacks> lazy_stacks(std::shared_ptr<const Dictionary> dictionary,
                                              std::vector<uint32_t> stacks);

// Its cost goes by what it is asked for, since one dictionary may serve every process of a machine.
class FrameMaker {
 public:
  FrameMaker(const Dictionary& dictionary, TreeBuilder& out) : dictionary_(dictionary), out_(out) {}

  MappingId mapping(pprof::Index index);

  // Outermost first.
  void append_frames(size_t location, std::vector<FrameId>& frames);

 private:
  StringId string(pprof::Index index);

  const Dictionary& dictionary_;
  TreeBuilder& out_;
  std::unordered_map<pprof::Index, StringId> strings_;
  std::vector<pprof::Line> lines_;
};

// Visits each stack and location once.
class NodeMaker {
 public:
  NodeMaker(const Dictionary& dictionary, TreeBuilder& out);

  NodeId node(uint32_t stack);

 private:
  struct Run {
    size_t begin = 0;
    size_t end = 0;
  };

  const Dictionary& dictionary_;
  TreeBuilder& out_;
  FrameMaker maker_;
  std::vector<FrameId> frames_;
  std::vector<Run> runs_;      // By location, in frames_.
  std::vector<NodeId> nodes_;  // By stack.
};

}  // namespace ingle::otlp
