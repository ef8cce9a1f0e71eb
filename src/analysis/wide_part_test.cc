#include "analysis/wide_part.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <map>
#include <random>
#include <tuple>

#include "profile/profile_builder.h"

namespace ingle {
namespace {

// Some nodes have dozens of children, and each function is now and then inlined, which makes another frame of its name.
Profile large_profile() {
  std::mt19937 random(1);
  ProfileBuilder out;
  out.samples().add_column({"cpu", "nanoseconds"});
  for (int sample = 0; sample < 40'000; ++sample) {
    NodeId node = kRoot;
    for (auto depth = 1 + random() % 8; depth > 0; --depth) {
      const StringId name = out.tree().intern(fmt::format("f{}", random() % (1 + random() % 30)));
      node = out.tree().child(node, out.tree().intern(Frame{.name = name, .inlined = random() % 16 == 0}));
    }
    out.samples().add(out.samples().row({node}), 0, static_cast<int64_t>(1 + random() % 100));
  }
  return std::move(out).finish();
}

std::map<std::string, std::tuple<Number, Number, bool>> boxes_by_path(const FlameGraph& graph) {
  std::vector<std::string> paths;
  std::map<std::string, std::tuple<Number, Number, bool>> boxes;
  for (const FlameGraph::Box& box : graph.boxes) {
    paths.push_back((box.parent < 0 ? "" : paths[box.parent] + ';') + graph.names[box.name]);
    boxes[paths.back()] = {box.self, box.total, box.inlined};
  }
  return boxes;
}

TEST(WidePart, GivesTheWidestBoxesOfTheWholeGraphExactly) {
  const Profile profile = large_profile();
  ASSERT_TRUE(wide_part(profile, std::get<0>(profile.columns[0].values), 1000));
  const FlameGraph part = flame_graph(profile, profile.columns[0], {.pruning = {1000}});
  auto whole = boxes_by_path(flame_graph(profile, profile.columns[0]));
  ASSERT_EQ(part.boxes.size(), 1000U);
  double narrowest = as_double(part.boxes[0].total);
  for (const auto& [path, box] : boxes_by_path(part)) {
    EXPECT_EQ(box, whole.extract(path).mapped()) << path;
    narrowest = std::min(narrowest, as_double(std::get<1>(box)));
  }
  for (const auto& [path, box] : whole) EXPECT_LE(as_double(std::get<1>(box)), narrowest) << path;
  EXPECT_GE(part.omitted_boxes, whole.size());
}

}  // namespace
}  // namespace ingle
