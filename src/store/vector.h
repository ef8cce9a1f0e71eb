// A vector is one profile's values over the nodes of a stored tree. docs/storage.md describes its bytes.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "profile/profile.h"

namespace ingle {

// The profile's tree is not written: its node ids are.
std::string encode_vector(const Profile& profile);

// Decodes vectors one after another, reusing its buffers. Only the columns that are asked for are expanded.
class VectorReader {
 public:
  // The samples that share a label set. They are adjacent, and sorted by node.
  struct Group {
    LabelSet labels;
    size_t size = 0;
  };

  // `bytes` must outlive the calls below. Fails if a node is not below `node_count`.
  Status open(std::string_view bytes, uint32_t node_count);

  const std::vector<Group>& groups() const { return groups_; }
  std::span<const NodeId> nodes() const { return nodes_; }

  // One value for each node. It lasts until the next call.
  Result<const Values*> column(size_t index);

 private:
  struct ColumnHeader {
    uint64_t encoding = 0;
    uint64_t factor = 0;
    std::string_view block;
  };

  bool read_groups(std::string_view bytes, size_t& sample_count);
  bool read_nodes(std::string_view bytes, size_t sample_count, uint32_t node_count);

  std::vector<Group> groups_;
  std::vector<NodeId> nodes_;
  std::vector<ColumnHeader> columns_;
  Values integers_ = std::vector<int64_t>();
  Values doubles_ = std::vector<double>();
  std::string buffer_;
};

}  // namespace ingle
