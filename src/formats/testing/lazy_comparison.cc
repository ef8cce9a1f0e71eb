#include "formats/testing/lazy_comparison.h"

#include <algorithm>
#include <numeric>

#include "base/digest_chain.h"
#include "formats/pprof.h"
#include "formats/pprof/convert.h"
#include "formats/pprof_lazy.h"
#include "profile/tree_copy.h"
#include "symbols/demangle.h"

namespace ingle::testing {
namespace {

Status expect_same(bool same, const std::string& what) {
  if (same) return {};
  return fail(Fault::kInternal, "the lazy reader differs from the general one in " + what);
}

// The stack of each sample, as a node of `tree`.
std::vector<NodeId> general_stacks(const pprof::Message& message, TreeBuilder& tree) {
  ProfileBuilder builder;
  pprof::Converter converter(message, builder);
  std::vector<FrameId> frames;
  const auto run_of = [&](pprof::Index location) { return converter.append_frames(location, frames); };
  for (uint32_t row = 0; row < message.samples.size(); ++row) {
    // The row stands in for the labels, which keeps equal stacks apart.
    builder.samples().row(
        {converter.add_stack(message.stack_of(message.samples[row]), frames, run_of), LabelSetId{row}});
  }
  const Profile named = with_demangled_names(std::move(builder).finish());
  FrameCopier copier(named.tree, tree, Detail::kLines);
  NodeMap<NodeId> images(named.tree);
  const auto extend = [&](NodeId parent, NodeId node) {
    return tree.child(parent, copier.copy(named.tree.node(node).frame));
  };
  std::vector<NodeId> nodes(message.samples.size());
  for (const Sample& sample : named.samples) nodes[at(sample.labels)] = images.map(sample.node, extend);
  return nodes;
}

Status compare_stacks(const pprof::Message& message, const LazyStacks& stacks) {
  TreeBuilder tree;
  const std::vector<NodeId> expected = general_stacks(message, tree);
  std::vector<LazyStacks::Place> all(stacks.place_digests().size());
  std::iota(all.begin(), all.end(), 0);
  const LazyStacks::Spelling spelling = stacks.spell(all);
  FrameCopier copier(spelling.tree, tree, Detail::kLines);
  DigestTable<NodeId> known;
  for (size_t row = 0; row < expected.size(); ++row) {
    NodeId node = kRoot;
    Digest128 digest = kEmptyList;
    const std::span<const LazyStacks::Place> places = stacks.places_of(row);
    for (const LazyStacks::Place place : std::vector(places.rbegin(), places.rend())) {
      for (uint32_t i = place == 0 ? 0 : spelling.ends[place - 1]; i < spelling.ends[place]; ++i)
        node = tree.child(node, copier.copy(spelling.frames[i]));
      digest = chained(digest, stacks.place_digests()[place]);
    }
    INGLE_TRY(expect_same(node == expected[row], "a stack"));
    const bool stands_for_it = known.find_or_add(digest, [&] { return node; }) == node;
    INGLE_TRY(expect_same(stands_for_it && digest == stacks.stack_digests()[row], "a digest"));
  }
  return {};
}

Status compare_profile(const pprof::Message& message, Profile profile) {
  INGLE_TRY(expect_same(profile.samples.size() == message.samples.size(), "the number of samples"));
  ProfileBuilder builder;
  pprof::add_header(message, builder.samples());
  pprof::Converter converter(message, builder);
  for (size_t row = 0; row < message.samples.size(); ++row) {
    const pprof::Sample& sample = message.samples[row];
    const LabelSetId labels = builder.samples().intern(profile.label_sets.at(at(profile.samples[row].labels)));
    INGLE_TRY(expect_same(labels == converter.add_labels(message.labels_of(sample)), "a sample's labels"));
    std::vector<int64_t> values;
    values.reserve(profile.columns.size());
    for (const Column& column : profile.columns)
      values.push_back(std::get<std::vector<int64_t>>(column.values).at(row));
    INGLE_TRY(expect_same(std::ranges::equal(values, message.values_of(sample)), "a sample's values"));
  }
  profile.samples.clear();
  for (Column& column : profile.columns) column.values = {};
  const Profile header = std::move(builder).finish();
  profile.tree = header.tree;  // The stacks take its place.
  return expect_same(write_pprof(profile) == write_pprof(header), "the header");
}

}  // namespace

Status compare_lazy_reading(std::string_view bytes, const Limits& limits) {
  const Result<pprof::Message> general = pprof::parse_within(bytes, limits);
  const Result<LazyProfile> lazy = read_pprof_lazily(bytes, limits);
  INGLE_TRY(expect_same(general.has_value() == lazy.has_value(), "whether the file is sound"));
  if (!general) return expect_same(general.error().message == lazy.error().message, "its refusal");
  INGLE_TRY(compare_profile(*general, lazy->profile));
  return compare_stacks(*general, *lazy->stacks);
}

}  // namespace ingle::testing
