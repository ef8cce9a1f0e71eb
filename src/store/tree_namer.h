// Stored trees never change, so symbols that arrive after a profile are applied as it is read.
#pragma once

#include <optional>

#include "base/deadline.h"
#include "profile/tree_copy.h"
#include "store/catalog.h"

namespace ingle {

// A stored tree, with names for frames that are stored as a place in a binary.
struct NamedTree {
  CallTree tree;
  Prefix<NodeId> images;  // By stored node. Several may have the same.
};

// A tree's id, with the era of the catalog that it was read in.
using TreeIdentity = std::pair<TreeId, uint64_t>;

// Thread-safe.
class TreeNamer {
 public:
  virtual ~TreeNamer() = default;

  // Nothing if the tenant knows no binary of the tree. `detail` is that of the frames that get names.
  virtual Result<std::optional<NamedTree>> name(std::string_view tenant, TreeIdentity id, const CallTree& stored,
                                                Detail detail, Deadline& deadline) = 0;
};

}  // namespace ingle
