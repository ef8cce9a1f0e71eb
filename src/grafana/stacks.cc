#include "grafana/stacks.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "profile/profile_builder.h"
#include "query/merge.h"

namespace ingle::grafana {
namespace {

constexpr size_t kMostIds = 1000;
constexpr size_t kSpanDigits = 16;
constexpr size_t kTraceDigits = 32;

// Grafana asks from 30 s before a span, and the profile that holds it may have started a minute before.
constexpr Nanos kLongestUsualProfile = kMinute;

// Tempo shows ids without their leading zeros. Some tracers label samples so too, or have trace ids of 64 bits.
Result<LabelMatcher> matcher_of_ids(std::string_view label, const std::vector<std::string>& ids, size_t digits) {
  std::vector<std::string> spelled;
  for (const std::string& id : ids) {
    const std::string hex = to_lower(trim(id));
    if (hex.empty() || hex.size() > digits || hex.find_first_not_of("0123456789abcdef") != std::string::npos)
      return fail(Fault::kUsage, fmt::format("{} is no {}, which has {} hex digits", in_quotes(id), label, digits));
    const std::string whole = std::string(digits - hex.size(), '0') + hex;
    const size_t zeros = std::min(whole.find_first_not_of('0'), digits - 1);
    spelled.push_back(whole);
    if (zeros > 0) spelled.push_back(whole.substr(zeros));
    if (digits == kTraceDigits && zeros > kSpanDigits) spelled.push_back(whole.substr(kSpanDigits));
  }
  return LabelMatcher::parse(fmt::format("{}=~{}", label, join(spelled, "|")));
}

Result<std::vector<Selection>> of_profiles(Selection selection, const std::vector<std::string>& ids) {
  std::vector<Selection> selections;
  std::set<std::string> seen;
  for (const std::string& id : ids) {
    INGLE_ASSIGN(selection.profile, ProfileId::parse(id));
    if (seen.insert(selection.profile->text()).second) selections.push_back(selection);
  }
  return selections;
}

// A selector cannot say "or", so the request becomes several selections that share no sample.
Result<std::vector<Selection>> selections_of(Selection selection, const StackQuestion& asked) {
  if (std::max({asked.span_ids.size(), asked.trace_ids.size(), asked.profile_ids.size()}) > kMostIds)
    return fail(Fault::kUsage, fmt::format("a query may name {} spans, traces or profiles at most", kMostIds));
  if (asked.span_ids.empty() && asked.trace_ids.empty())
    return asked.profile_ids.empty() ? std::vector{selection} : of_profiles(selection, asked.profile_ids);
  if (!asked.profile_ids.empty()) return fail(Fault::kUsage, "ids of profiles do not go with those of spans or traces");

  if (selection.from <= selection.to) selection.from = std::max<Nanos>(*selection.from - kLongestUsualProfile, 0);
  if (!asked.trace_ids.empty()) {
    INGLE_ASSIGN(selection.selector.matchers.emplace_back(),
                 matcher_of_ids(kTraceLabel, asked.trace_ids, kTraceDigits));
  }
  if (asked.span_ids.empty()) return std::vector{selection};
  INGLE_ASSIGN(selection.selector.matchers.emplace_back(), matcher_of_ids(kSpanLabel, asked.span_ids, kSpanDigits));
  Selection below = selection;
  below.selector.matchers.back().negated = true;
  INGLE_ASSIGN(below.selector.matchers.emplace_back(), matcher_of_ids(kRootSpanLabel, asked.span_ids, kSpanDigits));
  return std::vector{selection, below};
}

void keep_under(Profile& profile, const std::vector<std::string>& call_site) {
  const std::vector<uint8_t> under = nodes_under(profile.tree, call_site);
  const auto keep = [&](auto& values) {
    size_t kept = 0;
    for (size_t row = 0; row < values.size(); ++row) {
      if (under[at(profile.samples[row].node)] == 0) continue;
      values[kept] = values[row];
      profile.samples[kept++] = profile.samples[row];
    }
    values.resize(kept);
    profile.samples.resize(kept);
  };
  std::visit(keep, profile.columns[0].values);
}

// A profile for each stored type that the id stands for.
Result<std::vector<Merged>> merge_sources(Query& query, const Subset& subset, Detail detail) {
  std::vector<Merged> all;
  for (const Source& source : subset.sources(query)) {
    query.choose_type(source.type);
    INGLE_ASSIGN(Merged merged, merge(query, {.detail = detail}));
    all.push_back(std::move(merged));
  }
  return all;
}

// One that is in the right unit is kept as it is, so that it still shares the store's tree.
Result<Profile> sum_of(std::vector<Profile> profiles, const TypeId& id) {
  for (Profile& profile : profiles) {
    SampleType& type = profile.columns[0].type;
    profile.metadata.default_type = type.name = id.type;
    type.unit = nanoseconds_in(to_lower(type.unit)) > 1 ? to_lower(type.unit) : id.unit;
  }
  if (profiles.size() == 1 && profiles[0].columns[0].type.unit == id.unit) return std::move(profiles[0]);
  ProfileBuilder sum;
  sum.samples().add_column({id.type, id.unit, usual_kind(id.type)}, 0);
  for (const Profile& profile : profiles) INGLE_TRY(sum.add(profile));
  return std::move(sum).finish();
}

}  // namespace

Result<Stacks> select_stacks(const Context& context, const StackQuestion& asked, Detail detail) {
  INGLE_ASSIGN(const Subset subset, Subset::of(context, asked.question));
  INGLE_ASSIGN(const std::vector<Selection> selections, selections_of(subset.choice.selection, asked));
  Stacks stacks;
  std::vector<Profile> profiles;
  for (const Selection& selection : selections) {
    const auto answer = [&](Query& query) { return merge_sources(query, subset, detail); };
    INGLE_ASSIGN(std::vector<Merged> all, with_query(context.store, selection, context.deadline, answer));
    for (Merged& merged : all) {
      if (!asked.question.call_site.empty()) keep_under(merged.profile, asked.question.call_site);
      profiles.push_back(std::move(merged.profile));
      stacks.memory.push_back(std::move(merged.memory));
    }
  }
  INGLE_ASSIGN(stacks.profile, sum_of(std::move(profiles), subset.id));
  if (Period& period = stacks.profile.metadata.period; period.type.empty()) period = subset.id.period();
  return stacks;
}

Result<Stacks> select_both(const Context& context, const StackQuestion& left, const StackQuestion& right) {
  Stacks both;
  ProfileBuilder columns;
  for (const auto& [name, asked] : {std::pair("left", &left), std::pair("right", &right)}) {
    INGLE_ASSIGN(Stacks side, in_context(name, select_stacks(context, *asked, Detail::kFunctions)));
    side.profile.columns[0].type.name = name;
    INGLE_TRY(columns.add(side.profile));
    for (MemoryLoan& loan : side.memory) both.memory.push_back(std::move(loan));
  }
  both.profile = std::move(columns).finish();
  const std::string& left_unit = both.profile.columns[0].type.unit;
  const std::string& right_unit = both.profile.columns[1].type.unit;
  if (left_unit == right_unit) return both;
  return fail(Fault::kUsage, fmt::format("the left side is in {} and the right in {}, which cannot be compared",
                                         in_quotes(left_unit), in_quotes(right_unit)));
}

Profile trimmed_for_pgo(const Profile& profile, size_t locations, bool join_callees) {
  ProfileBuilder out;
  out.samples().add_column(profile.columns[0].type);
  out.samples().metadata() = profile.metadata;
  FrameCopier frames(profile.tree, out.tree(), Detail::kLines);
  // Go needs the line that a function starts at, which Detail::kFunctions would drop.
  const auto without_line = [&](const Frame& frame) {
    const auto copy = [&](StringId text) { return out.tree().intern(profile.tree.text(text)); };
    return out.tree().intern(Frame{.name = copy(frame.name),
                                   .system_name = copy(frame.system_name),
                                   .file = copy(frame.file),
                                   .start_line = frame.start_line,
                                   .inlined = frame.inlined});
  };
  std::vector<uint32_t> rows;
  std::vector<FrameId> stack;  // From the leaf up.
  for (const Sample& sample : profile.samples) {
    size_t left = locations == 0 ? SIZE_MAX : locations;
    for (NodeId node = sample.node; node != kRoot && left > 0; node = profile.tree.node(node).parent) {
      const Frame& frame = profile.tree.frame_of(node);
      const bool is_joined = join_callees && node == sample.node && frame.has_symbol();
      stack.push_back(is_joined ? without_line(frame) : frames.copy(profile.tree.node(node).frame));
      if (!frame.inlined) --left;
    }
    NodeId node = kRoot;
    for (; !stack.empty(); stack.pop_back()) node = out.tree().child(node, stack.back());
    rows.push_back(static_cast<uint32_t>(out.samples().row({node, kNoLabels})));
  }
  out.samples().add(rows, 0, profile.columns[0].values);
  return std::move(out).finish();
}

}  // namespace ingle::grafana
