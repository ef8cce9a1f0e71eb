#include "report/export_svg_layout.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"

namespace ingle {
namespace {

using Place = SvgLayout::Place;

std::vector<Place> place_all(const FlameGraph& graph) {
  std::vector<Place> places(graph.boxes.size());
  for (size_t id = places.size(); id-- > 0;) {
    places[id].width += std::abs(as_double(graph.boxes[id].self));
    if (id > 0) places[graph.boxes[id].parent].width += places[id].width;
  }
  const double whole = places[0].width;
  places[0].width = 1;
  std::vector<double> used(places.size());
  for (size_t id = 1; id < places.size(); ++id) {
    const int32_t parent = graph.boxes[id].parent;
    const double width = whole > 0 && std::isfinite(whole) ? places[id].width / whole : 0;
    places[id] = {places[parent].left + used[parent], width, places[parent].depth + 1};
    used[parent] += width;
  }
  return places;
}

// Widest first. Ties go to the lower id, so a parent comes before its children.
std::vector<uint32_t> by_width(const std::vector<Place>& places, uint32_t max_depth) {
  std::vector<uint32_t> order;
  for (uint32_t id = 0; id < places.size(); ++id) {
    if (places[id].depth <= max_depth) order.push_back(id);
  }
  std::stable_sort(order.begin(), order.end(),
                   [&](uint32_t a, uint32_t b) { return places[a].width > places[b].width; });
  return order;
}

std::string kept_name(std::string_view name, const SvgBounds& bounds) {
  if (name.size() <= bounds.name_bytes) return printable(name);
  size_t length = bounds.name_bytes;
  while (length > 0 && (name[length] & 0xC0) == 0x80) --length;
  return printable(name.substr(0, length)) + "…";
}

}  // namespace

SvgLayout lay_out_svg(const FlameGraph& whole, const SvgBounds& bounds) {
  std::vector<Place> places = place_all(whole);
  const std::vector<uint32_t> order = by_width(places, bounds.depth);
  SvgLayout layout{.too_deep = places.size() - order.size()};
  layout.graph.scale = whole.scale;
  layout.has_negatives = std::any_of(whole.boxes.begin(), whole.boxes.end(),
                                     [](const FlameGraph::Box& box) { return as_double(box.self) < 0; });

  constexpr uint32_t kUnused = UINT32_MAX;
  std::vector<uint32_t> new_name(whole.names.size(), kUnused);
  std::vector<std::string>& names = layout.graph.names;
  std::vector<uint32_t> kept;
  size_t data_bytes = 0;
  size_t shape_bytes = 0;
  for (const uint32_t id : order) {
    if (kept.size() >= bounds.boxes || data_bytes > bounds.text_bytes) {
      layout.widest_omitted = places[id].width;
      break;
    }
    uint32_t& name = new_name[whole.boxes[id].name];
    if (name == kUnused) {
      name = static_cast<uint32_t>(names.size());
      data_bytes += names.emplace_back(kept_name(whole.names[whole.boxes[id].name], bounds)).size();
    }
    shape_bytes += names[name].size();
    places[id].drawn =
        kept.size() < bounds.drawn_boxes && shape_bytes <= bounds.text_bytes && places[id].width >= bounds.drawn_width;
    kept.push_back(id);
  }

  std::sort(kept.begin(), kept.end());
  std::vector<int32_t> new_id(places.size());
  for (const uint32_t id : kept) {
    new_id[id] = static_cast<int32_t>(layout.places.size());
    layout.places.push_back(places[id]);
    FlameGraph::Box& box = layout.graph.boxes.emplace_back(whole.boxes[id]);
    box.name = new_name[box.name];
    if (id > 0) box.parent = new_id[box.parent];
  }
  layout.graph.omitted_boxes = places.size() - kept.size();
  return layout;
}

}  // namespace ingle
