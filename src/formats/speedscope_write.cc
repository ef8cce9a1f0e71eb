#include "formats/speedscope_write.h"

#include <algorithm>
#include <numeric>

#include "base/json_writer.h"
#include "formats/merged_stacks.h"

namespace ingle {
namespace {

std::string_view speedscope_unit(std::string_view unit) {
  switch (nanoseconds_in(unit)) {
    case 1:
      return "nanoseconds";
    case 1000:
      return "microseconds";
    case kMillisecond:
      return "milliseconds";
    case kSecond:
      return "seconds";
    default:
      return unit == "bytes" || unit == "byte" ? "bytes" : "none";
  }
}

// The file's frames are the tree's, less the empty one at 0.
void write_frames(JsonWriter& json, const CallTree& tree) {
  std::vector<uint32_t> ids(tree.size().frames - 1);
  std::iota(ids.begin(), ids.end(), 1);
  json.key("frames").objects(ids, [&](uint32_t id) {
    const Frame& frame = tree.frame(FrameId{id});
    json.field("name", tree.text(frame.name));
    if (frame.file != kEmptyString) json.field("file", tree.text(frame.file));
    if (frame.line != 0) json.field("line", frame.line);
    if (frame.column != 0) json.field("col", frame.column);
  });
}

// The values of one sign in one sample type.
struct Part {
  const Column* column = nullptr;
  bool negative = false;
  std::vector<NodeId> stacks;
  std::vector<Number> weights;
};

template <class V>
Part part_of(const Column& column, const std::vector<V>& self, bool negative) {
  Part part{&column, negative};
  for (uint32_t node = 0; node < self.size(); ++node) {
    const V weight = negative ? -self[node] : self[node];
    if (weight <= 0) continue;
    part.stacks.push_back(NodeId{node});
    part.weights.emplace_back(weight);
  }
  return part;
}

std::vector<Part> parts_of(const Profile& profile, const MergedStacks& stacks) {
  std::vector<Part> parts;
  for (const Column& column : profile.columns) {
    const auto add = [&](const auto& values) {
      const auto self = stacks.self_values(values);
      parts.push_back(part_of(column, self, false));
      if (Part part = part_of(column, self, true); !part.stacks.empty()) parts.push_back(std::move(part));
    };
    std::visit(add, column.values);
  }
  return parts;
}

void write_part(JsonWriter& json, const CallTree& tree, const Part& part) {
  Sum total;
  for (const Number weight : part.weights) total.add(weight);
  json.field("type", "sampled");
  json.field("name", part.column->type.name + std::string(part.negative ? kSpeedscopeNegatives : ""));
  json.field("unit", speedscope_unit(part.column->type.unit));
  json.field("startValue", 0);
  json.field("endValue", total.value());
  std::vector<uint32_t> frames;
  json.key("samples").array(part.stacks, [&](NodeId node) {
    frames.clear();
    for (; node != kRoot; node = tree.node(node).parent) frames.push_back(at(tree.node(node).frame) - 1);
    std::reverse(frames.begin(), frames.end());
    json.array(frames);
  });
  json.key("weights").array(part.weights);
}

}  // namespace

std::string write_speedscope(const Profile& profile, const Column& active, std::string_view title) {
  const MergedStacks stacks(profile, [&](FrameId id, TreeBuilder& target) {
    const Frame& frame = profile.tree.frame(id);
    return Frame{.name = target.intern(profile.tree.function_name(id)),
                 .file = target.intern(profile.tree.text(frame.file)),
                 .line = frame.line,
                 .column = frame.column};
  });
  const std::vector<Part> parts = parts_of(profile, stacks);
  const auto shown = std::find_if(parts.begin(), parts.end(), [&](const Part& part) { return part.column == &active; });
  return json_object([&](JsonWriter& json) {
    json.field("$schema", "https://www.speedscope.app/file-format-schema.json");
    json.field("exporter", kSpeedscopeExporter);
    if (!title.empty()) json.field("name", title);
    json.field("activeProfileIndex", shown - parts.begin());
    json.key("shared").object([&] { write_frames(json, stacks.tree); });
    json.key("profiles").objects(parts, [&](const Part& part) { write_part(json, stacks.tree, part); });
  });
}

}  // namespace ingle
