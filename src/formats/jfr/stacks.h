// Turns the constants of one chunk into stacks and sample labels, each when it is first needed.
#pragma once

#include <array>
#include <tuple>
#include <vector>

#include "base/hash.h"
#include "formats/jfr/chunk.h"
#include "formats/jfr/contexts.h"
#include "profile/profile_builder.h"

namespace ingle::jfr {

// Remembers what was made from a few ids.
template <size_t Words, class T>
class Memo {
 public:
  using Key = std::array<uint64_t, Words>;

  // `make` must not use this memo.
  template <class Make>
  T get(const Key& key, Make make) {
    const uint64_t hash = std::apply([](auto... words) { return hash_words(words...); }, key);
    const uint32_t id = index_.find_or_add(hash, [&](uint32_t known) { return items_[known].first == key; });
    if (id == items_.size()) items_.emplace_back(key, make());
    return items_[id].second;
  }

 private:
  IdIndex index_;
  std::vector<std::pair<Key, T>> items_;
};

// Of a whole recording.
struct StackCounts {
  uint64_t frames = 0;
  uint64_t truncated = 0;  // Events whose stack lacks its outermost frames.
  uint64_t missing = 0;    // Events whose stack is not in the pool.
  uint64_t label_bytes = 0;
};

class Stacks {
 public:
  // Without `contexts`, the ids of events are passed over.
  Stacks(Chunk& chunk, ProfileBuilder& out, StackCounts& counts, const Contexts* contexts)
      : chunk_(chunk), out_(out), counts_(counts), contexts_(contexts) {}

  // For an event's stackTrace.
  NodeId node(const Value& stack);

  // `subject` is the class that was allocated or locked. Either may be absent.
  LabelSetId labels(const Value& thread, const Value& subject, const ContextIds& ids);

  // Of the recording so far.
  uint64_t frames() const { return counts_.frames; }
  uint64_t label_bytes() const { return counts_.label_bytes; }

 private:
  struct Stack {
    NodeId node{};
    bool truncated = false;
    bool missing = false;
  };

  Stack read_stack(const Value& stack);
  void read_frames(const Value& list);
  Frame make_frame(const Value& method, const Value& line, const Value& kind);
  Frame describe(const Value& method, bool is_native);
  LabelSet own_labels(const Value& thread, const Value& subject);

  Chunk& chunk_;
  ProfileBuilder& out_;
  StackCounts& counts_;
  const Contexts* contexts_;
  Memo<1, Stack> stacks_;
  Memo<4, FrameId> frames_;
  Memo<2, Frame> methods_;
  Memo<2, LabelSetId> labels_;
  Memo<8, LabelSetId> context_labels_;
  std::vector<Value> fields_;
  std::vector<FrameId> path_;  // Leaf first.
};

// The likely path of a class's source: "com/foo/Bar.java" for "com/foo/Bar$Inner". Empty if it can have none.
std::string source_file_of(std::string_view class_name);

}  // namespace ingle::jfr
