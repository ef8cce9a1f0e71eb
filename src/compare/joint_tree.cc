#include "compare/joint_tree.h"

#include <algorithm>

#include "base/hash.h"
#include "base/id_index.h"

namespace ingle {
namespace {

// A frame that only the base has may be spelt like another of the target, as when closures are renumbered.
std::vector<JointTree::Frame> frames_of(const Both<SiteTree>& trees, const Matching& matching) {
  std::vector<JointTree::Frame> frames;
  frames.reserve(matching.identities.size());
  std::vector<std::string_view> spellings;
  IdIndex index;
  const auto number_of = [&](std::string_view text) {
    const uint32_t id = index.find_or_add(hash_bytes(text), [&](uint32_t known) { return spellings[known] == text; });
    if (id == spellings.size()) spellings.push_back(text);
    return id;
  };
  for (const Site& site : trees[kTarget].sites) number_of(site.spelling);
  const size_t in_target = spellings.size();
  for (const Matching::Identity& identity : matching.identities) {
    JointTree::Frame& frame = frames.emplace_back();
    for (const size_t side : {kBase, kTarget}) {
      if (identity.sites[side] != kNoSite) frame.sites[side] = &trees[side].sites[identity.sites[side]];
    }
    frame.name = frame.sites[frame.sites[kTarget] != nullptr ? kTarget : kBase]->spelling;
    frame.base_name_is_free = frame.sites[kBase] == nullptr || number_of(frame.sites[kBase]->spelling) >= in_target;
    if (frame.sites[kTarget] == nullptr && !frame.base_name_is_free) frame.name += " [base only]";
  }
  return frames;
}

bool matches(const std::optional<Pattern>& pattern, const JointTree::Frame& frame) {
  return pattern && (pattern->matches(frame.name) || frame.answers_to([&](const Site& site) {
           return pattern->matches(site.spelling) || pattern->matches(site.function) ||
                  (!site.path.empty() && pattern->matches(site.path));
         }));
}

}  // namespace

JointTree::JointTree(Both<const Runs*> runs, const Both<SiteTree>& trees, const Matching& matching,
                     const Filter& filter)
    : frames(frames_of(trees, matching)), nodes(1) {
  std::vector<bool> hidden(frames.size());
  for (size_t frame = 0; frame < frames.size(); ++frame) hidden[frame] = matches(filter.hide, frames[frame]);
  IdIndex index;
  index.add(0);
  const auto child = [&](uint32_t parent, uint32_t frame) {
    const uint32_t id = index.find_or_add(hash_words(parent, frame), [&](uint32_t known) {
      return known != 0 && nodes[known].parent == parent && nodes[known].frame == frame;
    });
    if (id == nodes.size()) nodes.push_back({parent, frame});
    return id;
  };
  for (const size_t side : {kBase, kTarget}) {
    const SiteTree& tree = trees[side];
    std::vector<uint32_t> images(tree.nodes.size());
    std::vector<bool> is_all_hidden(tree.nodes.size());
    for (size_t node = 1; node < images.size(); ++node) {
      const uint32_t identity = matching.identity_of[side][tree.nodes[node].site];
      is_all_hidden[node] = identity == kNoSite ? is_all_hidden[tree.nodes[node].parent]
                                                : hidden[identity] && images[tree.nodes[node].parent] == 0;
      const uint32_t parent = images[tree.nodes[node].parent];
      images[node] = identity == kNoSite || hidden[identity] ? parent : child(parent, identity);
    }
    const auto add = [&](const auto& list) {
      for (size_t row = 0; row < list.size(); ++row) {
        if (list[row] == 0 || is_all_hidden[tree.node_of_sample[row]]) continue;
        values[side].push_back({images[tree.node_of_sample[row]], runs[side]->run_of(row), static_cast<uint32_t>(row),
                                static_cast<double>(list[row])});
      }
    };
    std::visit(add, runs[side]->column().values);
  }
  narrow(filter);
}

bool JointTree::has_frame(const Pattern& pattern) const {
  const std::optional<Pattern> wanted = pattern;
  return std::any_of(frames.begin(), frames.end(), [&](const Frame& frame) { return matches(wanted, frame); });
}

void JointTree::narrow(const Filter& filter) {
  if (!filter.focus && !filter.ignore) return;
  constexpr uint8_t kFocus = 1;
  constexpr uint8_t kIgnore = 2;
  std::vector<uint8_t> of_frame(frames.size());
  std::transform(frames.begin(), frames.end(), of_frame.begin(), [&](const Frame& frame) {
    return (matches(filter.focus, frame) ? kFocus : 0) | (matches(filter.ignore, frame) ? kIgnore : 0);
  });
  std::vector<uint8_t> seen(nodes.size());
  for (size_t node = 1; node < nodes.size(); ++node)
    seen[node] = seen[nodes[node].parent] | of_frame[nodes[node].frame];
  for (std::vector<Value>& list : values)
    std::erase_if(list, [&](const Value& value) { return seen[value.node] != (filter.focus ? kFocus : 0); });
}

std::vector<double> JointTree::self_values(size_t side) const {
  std::vector<double> self(nodes.size());
  for (const Value& value : values[side]) self[value.node] += value.value;
  return self;
}

std::vector<std::string> JointTree::stack_of(uint32_t node) const {
  std::vector<std::string> names;
  for (; node != 0; node = nodes[node].parent) names.push_back(frames[nodes[node].frame].name);
  std::reverse(names.begin(), names.end());
  return names;
}

Profile JointTree::as_profile(const SampleType& type, double scale) const {
  TreeBuilder out;
  std::vector<FrameId> images;
  images.reserve(frames.size());
  for (const Frame& frame : frames) {
    const Site* site = frame.sites[kTarget] != nullptr ? frame.sites[kTarget] : frame.sites[kBase];
    // The line keeps two frames of one name apart, as the nodes here are.
    images.push_back(out.intern(ingle::Frame{.name = out.intern(frame.name),
                                             .file = out.intern(site->path),
                                             .line = static_cast<int64_t>(images.size() + 1)}));
  }
  for (size_t node = 1; node < nodes.size(); ++node)
    out.append({NodeId{nodes[node].parent}, images[nodes[node].frame]});

  Profile profile{out.snapshot(), {{}}};
  const Both<std::vector<double>> self = {self_values(kBase), self_values(kTarget)};
  std::vector<double> both;
  std::vector<double> base;
  for (uint32_t node = 0; node < nodes.size(); ++node) {
    if (self[kBase][node] == 0 && self[kTarget][node] == 0) continue;
    profile.samples.push_back({NodeId{node}});
    both.push_back(self[kBase][node] + self[kTarget][node] * scale);
    base.push_back(self[kBase][node]);
  }
  profile.columns = {{type, std::move(both)}, {{"base", type.unit, type.kind}, std::move(base)}};
  return profile;
}

}  // namespace ingle
