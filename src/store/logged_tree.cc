// docs/storage.md describes the bytes of a segment.
#include "store/logged_tree.h"

#include <fmt/core.h>

#include "base/block.h"
#include "store/checksum.h"
#include "store/series.h"

namespace ingle {
namespace {

// Small segments compress badly and load slowly, so this many are written again as one.
constexpr uint64_t kSegmentsToJoin = 256;

}  // namespace

LoggedTree::LoggedTree(TreeId id) : id_(id) { function_nodes_.push_back(kRoot); }

uint64_t LoggedTree::memory_bytes() const {
  const TreeSize size = builder_.size();
  return uint64_t{size.nodes} * 28 + uint64_t{size.frames} * 100 + uint64_t{size.strings} * 120 +
         known_stacks_.memory_bytes() + 4096;
}

Status LoggedTree::catch_up(CatalogReader& catalog) {
  bool overtaken = false;  // Another writer has joined segments that we have to some that we lack.
  INGLE_TRY(catalog.read_segments(id_, logged_.segments, [&](const SegmentRow& row) {
    overtaken |= row.first < logged_.segments;
    return overtaken ? Status() : apply(row);
  }));
  if (!overtaken) return {};
  *this = LoggedTree(id_);
  return catalog.read_segments(id_, 0, [this](const SegmentRow& row) { return apply(row); });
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
  read_tree(in, builder_);
  if (!in.at_end()) {
    for (size_t count = builder_.size().nodes - function_nodes_.size(); count > 0; --count) {
      const uint64_t last = at(function_nodes_[function_nodes_.size() - 1]);
      function_nodes_.push_back(static_cast<NodeId>(last + in.signed_varint()));
    }
  }
  if (row.first != logged_.segments || in.failed() || !in.at_end() || !block.at_end()) {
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
