#include "store/scan.h"

#include <algorithm>

namespace ingle {
namespace {

bool rollups_have(const Index& index, const SampleKeys& keys) {
  const auto& kept = index.rolled_up_keys;
  if (!keys) return kept.size() == index.sample_values.size();
  return std::all_of(keys->begin(), keys->end(), [&](const std::string& key) {
    const bool occurs = index.sample_values.contains(key) || index.sample_values.contains("");
    return !occurs || std::find(kept.begin(), kept.end(), key) != kept.end();
  });
}

// `whole` has the group of each span that is wanted as a whole, and is not read yet.
bool fits(const Index& index, const Rollup& rollup, const std::vector<uint32_t>& whole, Grain grain) {
  const uint32_t first = rollup.spans.front();
  if (whole[first] == kLeftOut) return false;
  const TimeRange hour{index.hour_of(first), index.hour_of(first) + kHour};
  return std::all_of(rollup.spans.begin(), rollup.spans.end(), [&](uint32_t span) {
    return whole[span] == whole[first] && (grain == Grain::kDays || hour.holds(index.digests[span].first_start));
  });
}

}  // namespace

// A roll-up is the sum of exactly its spans, so it stands for them whenever all are wanted, whatever the selector was.
std::vector<Step> plan_scan(const Index& index, std::span<const uint32_t> group_of_span, const ScanOptions& options) {
  std::vector<Step> steps;
  std::vector<uint32_t> whole(index.spans.size());
  for (uint32_t span = 0; span < whole.size(); ++span) {
    const bool within = index.digests[span].starts_within(options.range);
    whole[span] = within ? group_of_span[span] : kLeftOut;
    const bool at_edge = !within && group_of_span[span] != kLeftOut && index.digests[span].may_start_in(options.range);
    if (at_edge) steps.push_back({group_of_span[span], span});
  }
  if (options.grain != Grain::kProfiles && options.detail == Detail::kFunctions &&
      rollups_have(index, options.sample_keys)) {
    for (const Rollup& rollup : index.rollups) {
      if (!fits(index, rollup, whole, options.grain)) continue;
      steps.push_back({whole[rollup.spans.front()], rollup.spans.front(), &rollup});
      for (const uint32_t span : rollup.spans) whole[span] = kLeftOut;
    }
  }
  for (uint32_t span = 0; span < whole.size(); ++span) {
    if (whole[span] != kLeftOut) steps.push_back({whole[span], span});
  }
  return steps;
}

void prefetch_steps(const Part& part, std::span<const Step> steps) {
  if (!part.prefetch) return;
  std::vector<Piece> pieces;
  for (const Step& step : steps) {
    if (step.rollup == nullptr && part.pack) pieces.push_back(part.index->spans[step.span].listing);
    pieces.push_back(step.rollup != nullptr ? step.rollup->vector : part.index->spans[step.span].vectors);
  }
  part.prefetch(pieces);
}

void prefetch_spans(const Part& part, std::span<const uint32_t> spans) {
  std::vector<Step> steps;
  for (const uint32_t span : spans) steps.push_back({.span = span});
  prefetch_steps(part, steps);
}

Status Scanner::take(const Step& step, const Visit<Portion>& visit, const KeepProfile& keep) {
  INGLE_TRY(deadline_.check());
  if (!reader_) {
    INGLE_ASSIGN(reader_, part_.open());
  }
  if (step.rollup != nullptr) {
    INGLE_ASSIGN(const std::string_view bytes, reader_->rollup(*step.rollup));
    INGLE_TRY(vector_.open(bytes, node_count_));
    return visit({step, part_.index->shape_of(step.span), nullptr, vector_, vector_.nodes(), vector_.groups()});
  }
  INGLE_ASSIGN(const std::span<const ProfileRow> profiles, reader_->profiles(step.span, true));
  for (const ProfileRow& profile : profiles) {
    if (options_.range.holds(profile.timing.start) && (!keep || keep(step.span, profile)))
      INGLE_TRY(take_profile(step, profile, visit));
  }
  return {};
}

Status Scanner::take_profile(const Step& step, const ProfileRow& profile, const Visit<Portion>& visit) {
  const Shape& shape = part_.index->shape_of(step.span);
  if (options_.detail != Detail::kFunctions) {
    INGLE_TRY(vector_.open(profile.vector, node_count_));
    return visit({step, shape, &profile, vector_, vector_.nodes(), vector_.groups()});
  }
  if (!lines_) {
    INGLE_ASSIGN(lines_, snapshot_.tree(part_.trees.ids.lines));
  }
  INGLE_TRY(vector_.open(profile.vector, static_cast<uint32_t>(lines_->function_nodes.size())));
  function_nodes_.resize(vector_.nodes().size());
  NodeId highest = kRoot;
  auto out = function_nodes_.begin();
  for (const NodeId node : vector_.nodes()) highest = std::max(highest, *out++ = lines_->function_nodes[at(node)]);
  if (at(highest) >= node_count_) return damaged("a function tree");
  return visit({step, shape, &profile, vector_, function_nodes_, vector_.groups()});
}

}  // namespace ingle
