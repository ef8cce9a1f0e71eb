// docs/architecture/storage.md describes the bytes of a segment.
#include "store/logged_tree.h"

#include <fmt/core.h>

#include "base/block.h"
#include "store/checksum.h"
#include "store/series.h"
#include "store/tree_memory.h"

namespace ingle {
namespace {

// Small segments compress badly and load slowly, so this many are written again as one.
constexpr uint64_t kSegmentsToJoin = 256;

// Copies a list from `in`, less its first `known` items, each of which `skip` passes over.
template <class Skip>
void copy_list_tail(Cursor& in, uint64_t count, uint64_t known, Skip skip, std::string& out) {
  if (known > count) in.give_up();
  for (uint64_t i = 0; i < known && !in.failed(); ++i) skip();
  const char* start = in.position();
  for (uint64_t i = known; i < count && !in.failed(); ++i) skip();
  out.append(start, in.position());
}

// The content of a segment that starts at the size `from`, as if it started at `known`. Ids in it are absolute, or
// relative to their neighbours', so nothing has to be rewritten. It is empty if the segment is damaged.
std::string segment_tail(Cursor in, TreeSize from, TreeSize known) {
  constexpr int kNumbersOfMapping = 6;
  constexpr int kNumbersOfFrame = 9;
  std::string tail;
  const auto numbers = [&in](int count) {
    return [&in, count] {
      for (int i = 0; i < count; ++i) in.varint();
    };
  };
  const auto copy_list = [&](uint64_t known_items, auto skip) {
    const uint64_t count = in.count();
    append_varint(tail, count - known_items);
    copy_list_tail(in, count, known_items, skip, tail);
    return count;
  };
  copy_list(known.strings - from.strings, [&] { in.sized_bytes(); });
  copy_list(known.mappings - from.mappings, numbers(kNumbersOfMapping));
  copy_list(known.frames - from.frames, numbers(kNumbersOfFrame));
  const uint64_t known_nodes = known.nodes - from.nodes;
  const uint64_t nodes = copy_list(known_nodes, numbers(1));                   // Their parents.
  copy_list_tail(in, nodes, known_nodes, numbers(1), tail);                    // Their frames.
  if (!in.at_end()) copy_list_tail(in, nodes, known_nodes, numbers(1), tail);  // Their function nodes.
  return in.failed() || !in.at_end() ? "" : tail;
}

}  // namespace

LoggedTree::LoggedTree(TreeId id) : id_(id) { function_nodes_.push_back(kRoot); }

uint64_t LoggedTree::memory_bytes() const {
  return memory_of_tree(builder_.size()) + known_stacks_.memory_bytes() + 4096;
}

Status LoggedTree::catch_up(CatalogReader& catalog) {
  return catalog.read_segments(id_, logged_.segments, [this](const SegmentRow& row) { return apply(row); });
}

Status LoggedTree::save(CatalogWriter& writer) {
  if (builder_.size() == logged_.size) return {};
  const Mark from = logged_.segments + 1 - joined_.segments >= kSegmentsToJoin ? joined_ : logged_;
  std::string content;
  append_tree(content, builder_.snapshot(), from.size);
  for (size_t id = from.size.nodes; id < function_nodes_.size(); ++id) {
    append_varint(content, zigzag(int64_t{at(function_nodes_[id])} - at(function_nodes_[id - 1])));
  }
  std::string segment;
  append_block(segment, content);
  append_checksum(segment);
  const SegmentRow row{from.segments, logged_.segments, segment};
  advance(row);
  return writer.write_segment(id_, row);
}

Status LoggedTree::apply(const SegmentRow& row) {
  std::string buffer;
  const std::optional<std::string_view> checked = without_checksum(row.content);
  Cursor block(checked.value_or(""));
  Cursor in(read_block(block, buffer));
  // Another writer has joined the segments that we have to some that we lack.
  const bool overlaps = row.first < logged_.segments && row.first == joined_.segments;
  if (overlaps) in = Cursor(buffer = segment_tail(in, joined_.size, logged_.size));
  read_tree(in, builder_);
  if (!in.at_end()) {
    for (size_t count = builder_.size().nodes - function_nodes_.size(); count > 0; --count) {
      const uint64_t last = at(function_nodes_[function_nodes_.size() - 1]);
      function_nodes_.push_back(static_cast<NodeId>(last + in.signed_varint()));
    }
  }
  if ((row.first != logged_.segments && !overlaps) || in.failed() || !in.at_end() || !block.at_end()) {
    return damaged(fmt::format("segment {} of tree {} in the catalog", logged_.segments, static_cast<int64_t>(id_)));
  }
  advance(row);
  return {};
}

void LoggedTree::advance(const SegmentRow& row) {
  for (size_t id = logged_.size.nodes; id < function_nodes_.size(); ++id) {
    highest_function_node_ = std::max(highest_function_node_, function_nodes_[id]);
  }
  logged_ = {row.last + 1, builder_.size()};
  if (row.first != row.last) joined_ = logged_;
}

}  // namespace ingle
