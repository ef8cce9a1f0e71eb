#pragma once

#include <optional>

#include "analysis/invert.h"

namespace ingle {

// The part of a large tree by function in which its `count` widest nodes are, with exact values, for much less than a
// whole NameTree costs. `kept` is left to the caller. Nothing if the tree is small, or has lines, addresses or
// negative values.
//
// What is left out goes by the profile's own nodes. So `omitted` errs high, and a name would be missed that is wide
// only as the sum of many narrow frames under one caller. V is int64_t or double.
template <class V>
std::optional<PrunedTree<V>> wide_part(const Profile& profile, const std::vector<V>& values, size_t count);

}  // namespace ingle
