// The lines of a function on both sides, next to each other.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/function_search.h"
#include "compare/joint_tree.h"

namespace ingle {

// Values are totals, on the base's scale.
struct AlignedListing {
  struct Side {
    std::string function;  // Empty if this side has no samples of it.
    std::string file;
    FunctionSource source;
    double total = 0;
  };
  struct Line {
    int64_t number = 0;  // 0 if this side has no line in the row.
    std::optional<std::string> text;
    double total = 0;
  };
  struct Row {
    Both<Line> lines;
    bool is_paired = false;  // They are the same line. Changed ones may share a row all the same.
  };

  std::vector<std::string> frames;  // The names that the comparison has for it, or for its lines.
  Both<Side> sides;
  std::vector<Row> rows;
};

struct ListingRequest {
  std::vector<FunctionSearch> searches;
  size_t limit = 0;  // Of functions. 0 is all.
  Both<FindSource> sources;
};

// Of the functions that a search finds on either side, by the size of their change. Lines are paired by the diff of the
// two texts or, where one is missing, by matching. The target's values are multiplied by `scale`.
std::vector<AlignedListing> align_listings(Both<const Runs*> runs, const JointTree& tree, double scale,
                                           const ListingRequest& request);

}  // namespace ingle
