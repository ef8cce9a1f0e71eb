#pragma once

#include <functional>

#include "profile/profile.h"
#include "profile/tree_builder.h"

namespace ingle {

// The same samples on other stacks. Those that become equal are added up, and columns of one name are told apart.
// `extend` is that of NodeMap::map(): given the new id of a node's parent and the node's old id, it returns the node's
// new id, and grows `tree` as needed.
Profile with_stacks(Profile profile, const TreeBuilder& tree, const std::function<NodeId(NodeId, NodeId)>& extend);

}  // namespace ingle
