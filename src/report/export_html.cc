// web/src/data/whole-profile.ts describes the data, and reads it.
#include "report/export_html.h"

#include <algorithm>
#include <numeric>

#include "formats/merged_stacks.h"
#include "report/json.h"
#include "report/web_files.h"

namespace ingle {
namespace {

std::vector<uint32_t> ids_below(uint32_t count) {
  std::vector<uint32_t> ids(count);
  std::iota(ids.begin(), ids.end(), 0);
  return ids;
}

// Strings go in byte order, so that the page orders names as the server does by comparing their indexes.
void write_frames(JsonWriter& json, const CallTree& tree) {
  const auto text = [&](uint32_t id) { return tree.text(StringId{id}); };
  std::vector<uint32_t> sorted = ids_below(tree.size().strings);
  std::sort(sorted.begin(), sorted.end(), [&](uint32_t a, uint32_t b) { return text(a) < text(b); });
  std::vector<uint32_t> index(sorted.size());
  for (uint32_t i = 0; i < sorted.size(); ++i) index[sorted[i]] = i;
  json.key("strings").array(sorted, [&](uint32_t id) { json.value(text(id)); });

  const std::vector<uint32_t> frames = ids_below(tree.size().frames);
  const auto list = [&](std::string_view name, auto get) {
    json.key(name).array(frames, [&](uint32_t id) { json.value(get(tree.frame(FrameId{id}))); });
  };
  json.key("frames").object([&] {
    list("name", [&](const Frame& frame) { return index[at(frame.name)]; });
    list("file", [&](const Frame& frame) { return index[at(frame.file)]; });
    list("line", [](const Frame& frame) { return frame.line; });
    list("inlined", [](const Frame& frame) { return frame.inlined ? 1 : 0; });
  });
}

// The distance to the parent is mostly 1, which is shorter than its id.
void write_nodes(JsonWriter& json, const CallTree& tree) {
  const std::vector<uint32_t> nodes = ids_below(tree.size().nodes);
  json.key("nodes").object([&] {
    json.key("up").array(nodes, [&](uint32_t id) { json.value(id - at(tree.node(NodeId{id}).parent)); });
    json.key("frame").array(nodes, [&](uint32_t id) { json.value(at(tree.node(NodeId{id}).frame)); });
  });
}

// One sample for each stack: labels are summed away.
void write_values(JsonWriter& json, const Profile& profile, const MergedStacks& stacks) {
  std::vector<NodeId> nodes = stacks.node_of_sample;
  std::sort(nodes.begin(), nodes.end());
  nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
  json.key("samples").object([&] { json.key("node").array(nodes, [&](NodeId node) { json.value(at(node)); }); });
  const auto write_sums = [&](const auto& values) {
    const auto self = stacks.self_values(values);
    json.key("values").array(nodes, [&](NodeId node) { json.value(self[at(node)]); });
  };
  json.key("columns").objects(profile.columns, [&](const Column& column) {
    write_type(json, column.type);
    json.field("total", column.total());
    json.field("profiles", column.profiles);
    std::visit(write_sums, column.values);
  });
}

std::string profile_json(const Profile& profile, const Column& shown, const ExportOptions& options) {
  const MergedStacks stacks(profile, [&](FrameId id, TreeBuilder& target) {
    const Frame& frame = profile.tree.frame(id);
    return Frame{.name = target.intern(profile.tree.function_name(id)),
                 .file = target.intern(profile.tree.text(frame.file)),
                 .line = frame.line,
                 .inlined = frame.inlined};
  });
  const auto is_shown = [&](const Column& column) { return &column == &shown; };
  return json_object([&](JsonWriter& json) {
    json.field("title", options.title);
    if (options.work) json.field("work", *options.work);
    json.key("warnings").array(profile.warnings);
    write_frames(json, stacks.tree);
    write_nodes(json, stacks.tree);
    write_values(json, profile, stacks);
    json.field("default_column",
               std::find_if(profile.columns.begin(), profile.columns.end(), is_shown) - profile.columns.begin());
  });
}

}  // namespace

std::string export_html(const Profile& profile, const Column& shown, const ExportOptions& options) {
  constexpr std::string_view kMark = "<!-- @profile -->";
  const std::string_view page = web_file("export.html");
  const size_t mark = page.rfind(kMark);
  std::string out(page.substr(0, mark));
  out += R"(<script id="profile" type="application/json">)";
  // With no `<` in it, nothing in the data can end the element or open a comment.
  for (const char c : profile_json(profile, shown, options)) {
    if (c == '<') {
      out += "\\u003c";
    } else {
      out += c;
    }
  }
  out.append("</script>").append(page.substr(mark + kMark.size()));
  return out;
}

}  // namespace ingle
