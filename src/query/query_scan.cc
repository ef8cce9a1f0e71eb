// How a Query reads vectors.
#include <algorithm>

#include "profile/model_bytes.h"
#include "query/in_matches.h"
#include "query/query.h"

namespace ingle {
namespace {

constexpr size_t kMostRecentVerdicts = 4096;

// Sets off the fetching for all the parts, before the first is read.
void prefetch(const std::vector<Part>& parts, const std::vector<Slice>& slices, const std::vector<bool>& wanted_shapes,
              const std::vector<uint32_t>& groups, const ScanOptions& options) {
  for (auto next = slices.begin(); next != slices.end();) {
    const uint32_t part = next->part;
    std::vector<uint32_t> group_of_span(parts[part].index->spans.size(), kLeftOut);
    for (; next != slices.end() && next->part == part; ++next) {
      if (wanted_shapes[next->shape]) group_of_span[next->span] = groups[next->process];
    }
    if (parts[part].pack) prefetch_steps(parts[part], plan_scan(*parts[part].index, group_of_span, options));
  }
}

}  // namespace

// Processes are in one group if they agree in those labels, and in the matchers that their samples must pass.
std::vector<uint32_t> Query::scan_groups(const SampleKeys& labels) const {
  std::map<std::pair<uint64_t, std::vector<std::string_view>>, uint32_t> known;
  std::vector<uint32_t> groups;
  groups.reserve(matches_.processes.size());
  for (const MatchedProcess& process : matches_.processes) {
    std::vector<std::string_view> values;
    for (size_t i = 0; labels && i < labels->size(); ++i) values.push_back(process.value((*labels)[i]));
    groups.push_back(known.try_emplace({process.sample_matchers, std::move(values)}, known.size()).first->second);
  }
  return groups;
}

ScanOptions Query::scan_options(const Resolution& resolution) const {
  ScanOptions options{range_, picked_ || !selection_.rollups ? Grain::kProfiles : resolution.grain, resolution.detail,
                      resolution.labels};
  if (!options.sample_keys) return options;
  const Selector on_samples = matchers_on_samples(selection_.selector, matches_);
  for (const LabelMatcher& matcher : on_samples.matchers) options.sample_keys->push_back(matcher.name);
  return options;
}

Status Query::scan(std::span<const ProfileType> types, const Resolution& resolution, const Visit<Found>& visit) {
  std::vector<bool> wanted;
  for (const Shape* shape : matches_.shapes) {
    wanted.push_back(std::any_of(types.begin(), types.end(),
                                 [&](const ProfileType& type) { return type.column_in(*shape).has_value(); }));
  }
  const std::vector<uint32_t> groups = scan_groups(resolution.labels);
  const ScanOptions options = scan_options(resolution);
  const Detail named_detail = resolution.addresses ? Detail::kAddresses : resolution.detail;
  if (store_->shelf().is_remote()) prefetch(parts_, matches_.slices, wanted, groups, options);
  std::vector<Slice> slices;
  for (auto next = matches_.slices.begin(); next != matches_.slices.end();) {
    const uint32_t part = next->part;
    for (slices.clear(); next != matches_.slices.end() && next->part == part; ++next) {
      if (wanted[next->shape]) slices.push_back(*next);
    }
    if (!slices.empty()) INGLE_TRY(scan_part(part, slices, groups, options, named_detail, visit));
  }
  return {};
}

// A stored tree may gain its first frame of a binary during a query, so the answer that it has none is kept too.
Result<Query::ScannedTree> Query::tree_to_scan(TreeId id, Detail named_detail) {
  static const CallTree kNotKept;
  const auto known = native_trees_.find({id, named_detail});
  if (known != native_trees_.end() && known->second.named) return known->second;
  INGLE_ASSIGN(StoredTree stored, snapshot_.tree(id));
  ScannedTree tree{std::move(stored.tree)};
  if (known != native_trees_.end()) return tree;
  if (tree.stored.size().mappings > 1 && store_->namer() != nullptr) {
    // A query of parts has no selection to take the tenant from. All its parts are of one.
    const std::string& tenant = parts_.front().trees.service.tenant;
    INGLE_ASSIGN(tree.named, store_->namer()->name(tenant, {id, stored.era}, tree.stored, named_detail, deadline_));
  }
  native_trees_.emplace(std::pair(id, named_detail), tree.named ? tree : ScannedTree{kNotKept});
  return tree;
}

Status Query::scan_part(uint32_t part_id, std::span<const Slice> slices, const std::vector<uint32_t>& groups,
                        const ScanOptions& options, Detail named_detail, const Visit<Found>& visit) {
  const Part& part = parts_[part_id];
  std::vector<uint32_t> group_of_span(part.index->spans.size(), kLeftOut);
  std::vector<uint32_t> process_of_span(part.index->spans.size());
  for (const Slice& slice : slices) {
    group_of_span[slice.span] = groups[slice.process];
    process_of_span[slice.span] = slice.process;
  }
  const TreeId tree_id = options.detail == Detail::kFunctions ? part.trees.ids.functions : part.trees.ids.lines;
  INGLE_ASSIGN(const ScannedTree tree, tree_to_scan(tree_id, named_detail));

  std::vector<VectorReader::Group> passed;
  std::vector<NodeId> named_nodes;
  const auto pass_on = [&](const Portion& whole) {
    const MatchedProcess& process = matches_.processes[process_of_span[whole.step.span]];
    Portion portion = whole;
    if (process.sample_matchers != 0) {
      passed.assign(whole.groups.begin(), whole.groups.end());
      std::erase_if(passed, [&](const VectorReader::Group& group) {
        return (failed_matchers(group.labels) & process.sample_matchers) != 0;
      });
      portion.groups = passed;
    }
    if (tree.named) {
      named_nodes.assign(whole.nodes.begin(), whole.nodes.end());
      for (NodeId& node : named_nodes) node = tree.named->images[at(node)];
      portion.nodes = named_nodes;
    }
    const Nanos start =
        whole.profile != nullptr ? whole.profile->timing.start : part.index->digests[whole.step.span].first_start;
    return visit({portion, part, tree.named ? tree.named->tree : tree.stored, tree_id, process, start});
  };
  const auto keep = [&](uint32_t span, const ProfileRow& profile) { return is_picked(part_id, span, profile); };
  Scanner scanner(snapshot_, part, tree.stored, options, deadline_);
  const std::vector<Step> steps = plan_scan(*part.index, group_of_span, options);
  prefetch_steps(part, steps);
  for (const Step& step : steps) INGLE_TRY(scanner.take(step, pass_on, keep));
  return {};
}

uint64_t Query::failed_matchers(std::string_view labels) {
  if (recent_verdicts_.size() >= kMostRecentVerdicts) recent_verdicts_.clear();
  const auto [entry, is_new] = recent_verdicts_.try_emplace(std::string(labels));
  if (!is_new) return entry->second;
  Cursor in(labels);
  const LabelSet set = read_label_set(in);
  const std::vector<LabelMatcher>& matchers = selection_.selector.matchers;
  for (size_t i = 0; i < matchers.size(); ++i) entry->second |= matchers[i].matches(set) ? 0 : uint64_t{1} << i;
  return entry->second;
}

}  // namespace ingle
