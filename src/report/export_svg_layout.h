// Which boxes of a flame graph go into an SVG file, and where. Its size is bounded, whatever the profile.
#pragma once

#include <cstdint>
#include <vector>

#include "analysis/flame_graph.h"

namespace ingle {

struct SvgBounds {
  size_t boxes = 25'000;        // In the data that the script zooms into.
  size_t drawn_boxes = 5'000;   // As shapes, for viewers that run no script.
  double drawn_width = 0.0004;  // The narrowest shape, as a share of the whole: half a pixel.
  uint32_t depth = 1'000;
  size_t name_bytes = 16'384;     // Of one name.
  size_t text_bytes = 2'000'000;  // Of all the names in the data, and again of those of the shapes.
};

struct SvgLayout {
  struct Place {
    double left = 0;  // This and the width are shares of the whole. A negative value is as wide as its magnitude.
    double width = 0;
    uint32_t depth = 0;
    bool drawn = false;
  };

  FlameGraph graph;           // The widest boxes. Its names are printable().
  std::vector<Place> places;  // By box.
  size_t too_deep = 0;        // Of the omitted boxes. The others are too narrow.
  double widest_omitted = 0;  // Of those others.
  bool has_negatives = false;
};

// `whole` omits nothing.
SvgLayout lay_out_svg(const FlameGraph& whole, const SvgBounds& bounds = {});

}  // namespace ingle
