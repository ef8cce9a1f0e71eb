#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analysis/reshape.h"
#include "base/pattern.h"
#include "profile/profile.h"

namespace ingle {

struct FlameGraph {
  struct Box {
    int32_t parent = -1;
    uint32_t name = 0;  // An index into `names`.
    Number self;
    Number total;  // Exact, whatever was left out below.
    bool inlined = false;
    bool folded = false;  // It stands for further frames.

    // Only in a comparison, where `self` and `total` are of both sides together.
    int8_t change = 0;  // From -kOneSided, which is gone, over 0, which may be chance, to kOneSided, which is new.
    double base_self = 0;
    double base_total = 0;
  };
  static constexpr int8_t kOneSided = 4;

  // How the values of a comparison are shown: they are divided by the exposure.
  struct Scale {
    std::string name;
    double exposure = 1;
  };

  std::vector<std::string> names;
  std::vector<std::string> packages;  // Of each name.
  std::vector<Box> boxes;             // Depth first, with siblings by name. The first is the root, named "total".
  size_t omitted_boxes = 0;
  std::optional<Number> matched;  // The value of the stacks that hold a match, left out or not.
  std::optional<Scale> scale;     // Set if it is a comparison.
};

// Which boxes are kept.
struct Pruning {
  size_t max_boxes = 0;  // The widest, or with 0, all.
  // Names a box by the functions from the root down to it. Those are kept, and `max_boxes` is spent below the last.
  std::vector<std::string> zoom;
  size_t around = 0;  // With a zoom, this many of the widest boxes of the whole graph are kept too.
};

struct FlameOptions {
  Pruning pruning;
  Reshaping shape;
  std::optional<Pattern> match;
  const std::vector<double>* base = nullptr;  // By sample: the part of its value that is of the base of a comparison.
};

FlameGraph flame_graph(const Profile& profile, const Column& column, const FlameOptions& options = {});

}  // namespace ingle
