#include "report/viewer_json.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "analysis/framework.h"
#include "analysis/name_tree.h"
#include "analysis/subject.h"
#include "formats/merged_stacks.h"
#include "profile/label_matcher.h"
#include "profile/sample_builder.h"
#include "report/json.h"
#include "symbols/place.h"

namespace ingle {
namespace {

// A label with more values, such as a span id, would multiply the samples, and is summed away.
constexpr size_t kMostLabelValues = 1000;

// What the page cannot tell from a frame's own fields.
struct Traits {
  StringId package{};
  bool framework = false;
};

std::vector<uint32_t> ids_below(uint32_t count) {
  std::vector<uint32_t> ids(count);
  std::iota(ids.begin(), ids.end(), 0);
  return ids;
}

MergedStacks stacks_of(const Profile& profile, std::vector<Traits>& traits) {
  const CallTree& tree = profile.tree;
  const auto reduce = [&](FrameId id, TreeBuilder& target) {
    const Frame frame{.name = target.intern(tree.function_name(id)),
                      .file = target.intern(name_in(Grouping::kFile, tree, id)),
                      .start_line = tree.frame(id).start_line,
                      .line = place_of(tree, id).line,
                      .inlined = tree.frame(id).inlined};
    if (at(target.intern(frame)) == traits.size())
      traits.push_back({target.intern(name_in(Grouping::kPackage, tree, id)), is_framework(tree, id)});
    return frame;
  };
  traits.resize(1);
  return {profile, reduce};
}

// Strings go in byte order, so that the page orders names as the server does by comparing their indexes.
void write_frames(JsonWriter& json, const CallTree& tree, const std::vector<Traits>& traits) {
  const auto text = [&](uint32_t id) { return tree.text(StringId{id}); };
  std::vector<uint32_t> sorted = ids_below(tree.size().strings);
  std::sort(sorted.begin(), sorted.end(), [&](uint32_t a, uint32_t b) { return text(a) < text(b); });
  std::vector<uint32_t> index(sorted.size());
  for (uint32_t i = 0; i < sorted.size(); ++i) index[sorted[i]] = i;
  json.key("strings").array(sorted, [&](uint32_t id) { json.value(text(id)); });

  const std::vector<uint32_t> frames = ids_below(tree.size().frames);
  const auto list = [&](std::string_view name, auto get) {
    json.key(name).array(frames, [&](uint32_t id) { json.value(get(tree.frame(FrameId{id}), traits[id])); });
  };
  json.key("frames").object([&] {
    list("name", [&](const Frame& frame, Traits) { return index[at(frame.name)]; });
    list("file", [&](const Frame& frame, Traits) { return index[at(frame.file)]; });
    list("package", [&](const Frame&, Traits more) { return index[at(more.package)]; });
    list("start_line", [](const Frame& frame, Traits) { return frame.start_line; });
    list("line", [](const Frame& frame, Traits) { return frame.line; });
    list("inlined", [](const Frame& frame, Traits) { return frame.inlined ? 1 : 0; });
    list("framework", [](const Frame&, Traits more) { return more.framework ? 1 : 0; });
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

// The same samples over the merged stacks, with only the labels that are worth choosing by.
Profile with_few_labels(const Profile& profile, const MergedStacks& stacks) {
  std::map<std::string_view, std::set<std::string>> values;
  for (const LabelSet& labels : profile.label_sets) {
    for (const SampleLabel& label : labels) {
      if (auto& seen = values[label.key]; seen.size() <= kMostLabelValues) seen.insert(label_text(label));
    }
  }
  SampleBuilder out;
  std::vector<LabelSetId> sets;
  for (LabelSet labels : profile.label_sets) {
    // Go's heap profiles label each sample with its object size.
    std::erase_if(labels, [&](const SampleLabel& label) {
      return values[label.key].size() > kMostLabelValues || (label.key == "bytes" && label.text.empty());
    });
    sets.push_back(out.intern(std::move(labels)));
  }
  std::vector<uint32_t> rows(profile.samples.size());
  for (size_t row = 0; row < rows.size(); ++row)
    rows[row] = static_cast<uint32_t>(out.row({stacks.node_of_sample[row], sets[at(profile.samples[row].labels)]}));
  for (const Column& column : profile.columns)
    out.add(rows, out.add_column(column.type, column.profiles), column.values);
  return std::move(out).finish(stacks.tree);
}

void write_samples(JsonWriter& json, const Profile& profile) {
  json.key("label_sets").array(profile.label_sets, [&](const LabelSet& labels) {
    json.objects(labels, [&](const SampleLabel& label) {
      json.field("name", label.key);
      json.field("value", label_text(label));
    });
  });
  std::vector<uint32_t> categories(profile.tree.size().nodes);
  for (size_t bit = 0; bit < all_categories().size(); ++bit) {
    const std::vector<uint8_t> inside = Subject::of_category(all_categories()[bit].name)->nodes_in(profile.tree);
    for (size_t node = 0; node < inside.size(); ++node) categories[node] |= uint32_t{inside[node]} << bit;
  }
  json.key("categories").array(all_categories(), [&](const Category& category) { json.value(category.name); });
  json.key("samples").object([&] {
    json.key("node").array(profile.samples, [&](Sample sample) { json.value(at(sample.node)); });
    json.key("labels").array(profile.samples, [&](Sample sample) { json.value(at(sample.labels)); });
    json.key("categories").array(profile.samples, [&](Sample sample) { json.value(categories[at(sample.node)]); });
  });
  json.key("columns").objects(profile.columns, [&](const Column& column) {
    write_type(json, column.type);
    json.field("total", column.total());
    json.field("profiles", column.profiles);
    std::visit([&](const auto& values) { json.key("values").array(values); }, column.values);
  });
}

}  // namespace

std::string viewer_json(const Profile& profile, const Column& shown, const ExportOptions& options,
                        const LntNames& lnt) {
  std::vector<Traits> traits;
  const MergedStacks stacks = stacks_of(profile, traits);
  const auto is_shown = [&](const Column& column) { return &column == &shown; };
  return json_object([&](JsonWriter& json) {
    json.field("title", options.title);
    if (options.work) json.field("work", *options.work);
    json.key("warnings").array(profile.warnings);
    if (!options.sources.empty()) write_sources(json, options.sources);
    if (!lnt.files.empty()) {
      json.key("lnt").object([&] {
        json.key("files").array(lnt.files);
        json.field("counter", lnt.counter);
      });
    }
    write_frames(json, stacks.tree, traits);
    write_nodes(json, stacks.tree);
    write_samples(json, with_few_labels(profile, stacks));
    json.field("default_column",
               std::find_if(profile.columns.begin(), profile.columns.end(), is_shown) - profile.columns.begin());
  });
}

std::string for_script_element(std::string_view json) {
  std::string out;
  out.reserve(json.size());
  for (size_t sign = 0; (sign = json.find('<')) != std::string_view::npos; json.remove_prefix(sign + 1))
    out.append(json.substr(0, sign)).append("\\u003c");
  return out.append(json);
}

}  // namespace ingle
