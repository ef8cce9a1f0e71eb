// Which node should scrape which targets.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace ingle::cluster {

// Stands for the targets of one tenant and set of labels.
using TargetKey = uint64_t;
using TargetKeys = std::vector<TargetKey>;  // Sorted, and distinct.

// By the id of the node.
using Shares = std::map<int64_t, TargetKeys>;

// Gives each target to one of the nodes that offer to scrape it, and so that none of those has two fewer targets than
// that one. A target stays where it was `before` unless that asks for a move.
Shares share_out(const Shares& offers, const Shares& before);

std::string encode_shares(const Shares& shares);
Result<Shares> decode_shares(std::string_view bytes);

}  // namespace ingle::cluster
