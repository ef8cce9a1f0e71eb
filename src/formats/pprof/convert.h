// Carries the parts of a pprof::Message over into the model. Only what is asked for is visited, and each thing once.
#pragma once

#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "base/id_index.h"
#include "base/limits.h"
#include "base/result.h"
#include "formats/pprof_message.h"
#include "profile/profile_builder.h"

namespace ingle::pprof {

// As parse(), and refuses a message that would expand past the limits.
Result<Message> parse_within(std::string_view bytes, const Limits& limits);

// The bytes of text in the labels, sample types and comments. A small file can name one long string many times over.
uint64_t count_copied_text(const Message& message);

Profile to_profile(const Message& message);

// Adds the sample types as empty columns, and the metadata.
void add_header(const Message& message, SampleBuilder& out);

// Where the code of a location is in its mapping's file, which is the same wherever that was loaded.
uint64_t offset_of(const Message& message, const Location& location);

ingle::Mapping to_mapping(const Mapping& in, StringId file, StringId build_id);

// The frames of one location, outermost first, in a list of the caller's. A location has one frame at least.
struct FrameRun {
  uint32_t begin = 0;
  uint32_t end = 0;
};

// `message` and `out` must outlive it. `out` may hold other profiles already.
class Converter {
 public:
  Converter(const Message& message, ProfileBuilder& out);

  FrameRun append_frames(Index location, std::vector<FrameId>& frames);

  // `run_of(location)` gives a FrameRun in `frames`, and may add to that list.
  template <class RunOf>
  NodeId add_stack(std::span<const Index> stack, const std::vector<FrameId>& frames, RunOf run_of) {
    TreeBuilder& tree = out_.tree();
    size_t depth = keep_shared_callers(stack);
    NodeId node = last_path_[depth];
    for (; depth < stack.size(); last_path_[++depth] = node) {
      const FrameRun run = run_of(stack[stack.size() - 1 - depth]);
      for (uint32_t i = run.begin; i < run.end; ++i) node = tree.child(node, frames[i]);
    }
    return node;
  }

  LabelSetId add_labels(std::span<const Label> labels);

 private:
  StringId intern(Index text);
  size_t keep_shared_callers(std::span<const Index> stack);

  const Message& in_;
  ProfileBuilder& out_;
  std::vector<StringId> strings_;
  std::vector<MappingId> mappings_;
  std::span<const Index> last_stack_;
  std::vector<NodeId> last_path_ = {kRoot};  // The root, then the node after each location of last_stack_.
  IdIndex label_index_;
  std::vector<std::pair<std::span<const Label>, LabelSetId>> label_sets_;
};

}  // namespace ingle::pprof
