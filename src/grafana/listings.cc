#include "grafana/listings.h"

#include <algorithm>

#include "base/text.h"
#include "grafana/measure.h"
#include "store/shape_build.h"

namespace ingle::grafana {
namespace {

constexpr size_t kMostSelectors = 64;
constexpr uint64_t kBytesPerLabel = 200;

// The profiles of one type in one selector.
struct OfType {
  Query& query;
  Subset subset;
  std::set<const Shape*> shapes;
  std::set<const MatchedProcess*> processes;
};

Status visit_types(Query& query, const Choice& choice, const Visit<OfType>& visit) {
  const Matches& matches = query.matches();
  std::vector<std::set<const MatchedProcess*>> of_shape(matches.shapes.size());
  for (const Slice& slice : matches.slices) of_shape[slice.shape].insert(&matches.processes[slice.process]);
  std::map<TypeId, OfType> types;
  for (size_t i = 0; i < of_shape.size(); ++i) {
    for (const SampleType& type : matches.shapes[i]->types) {
      const TypeId id = TypeId::of({matches.shapes[i]->name, type});
      if (of_shape[i].empty() || !choice.allows(id)) continue;
      OfType& found = types.try_emplace(id, OfType{query, {id, choice}}).first->second;
      found.shapes.insert(matches.shapes[i]);
      found.processes.insert(of_shape[i].begin(), of_shape[i].end());
    }
  }
  for (const auto& entry : types) INGLE_TRY(visit(entry.second));
  return {};
}

// After a damaged pack a type may be visited again.
Status visit_types(const Context& context, const Listing& listing, const Visit<OfType>& visit) {
  if (listing.selectors.size() > kMostSelectors) return fail(Fault::kUsage, "a query may have 64 selectors at most");
  for (size_t i = 0; i < std::max<size_t>(listing.selectors.size(), 1); ++i) {
    const std::string_view selector = listing.selectors.empty() ? std::string_view() : listing.selectors[i];
    INGLE_ASSIGN(const Choice choice, Choice::parse(context, selector, listing.times));
    INGLE_TRY(with_query(context.store, choice.selection, context.deadline,
                         [&](Query& query) { return visit_types(query, choice, visit); }));
  }
  return {};
}

bool is_listed(std::string_view name, const Listing& listing) {
  const bool is_plain =
      std::all_of(name.begin(), name.end(), [](char c) { return is_letter(c) || is_digit(c) || c == '_'; });
  return !name.empty() && (listing.any_label_name || (is_plain && !is_digit(name[0])));
}

Labels listed_labels(const MatchedProcess& process, const TypeId& id, const Listing& listing) {
  Labels labels = process.table->labels(process.id);
  std::erase_if(labels, [&](const auto& label) { return !is_listed(label.first, listing); });
  labels.merge(id.labels());
  return labels;
}

// Vectors are read only if the labels, or those of the selector, are on samples.
Status visit_groups(const OfType& type, const std::vector<std::string>& names, const Visit<Labels>& visit) {
  Measurer measurer(type.query, type.subset, {}, names);
  std::set<uint32_t> groups;
  if (measurer.needs_vectors()) {
    INGLE_TRY(measurer.visit_shares(Grain::kDays, {}, [&](const Found& /*found*/, const auto& shares) {
      for (const Measurer::Share& share : shares) groups.insert(share.group);
      return Status();
    }));
  } else {
    for (const MatchedProcess* process : type.processes) groups.insert(measurer.groups().of(*process));
  }
  for (const uint32_t group : groups) INGLE_TRY(visit(measurer.groups().labels(group)));
  return {};
}

}  // namespace

Result<std::set<TypeId>> list_types(const Context& context, Times times) {
  std::set<TypeId> ids;
  INGLE_TRY(visit_types(context, {.times = times}, [&](const OfType& type) {
    ids.insert(type.subset.id);
    return Status();
  }));
  return ids;
}

Result<std::set<std::string>> list_label_names(const Context& context, const Listing& listing) {
  std::set<std::string> names;
  INGLE_TRY(visit_types(context, listing, [&](const OfType& type) {
    for (const auto& label : type.subset.id.labels()) names.insert(label.first);
    for (const Shape* shape : type.shapes) names.insert(shape->sample_keys.begin(), shape->sample_keys.end());
    for (const MatchedProcess* process : type.processes) {
      for (const uint32_t id : process->table->label_ids(process->id))
        names.insert(process->table->all_labels()[id].name);
    }
    return Status();
  }));
  std::erase_if(names, [&](const std::string& name) {
    return !is_listed(name, listing) || is_build_id_key(name) || name == kSpanLabel || name == kRootSpanLabel ||
           name == kTraceLabel;
  });
  return names;
}

Result<std::set<Labels>> list_series(const Context& context, const Listing& listing,
                                     const std::vector<std::string>& names) {
  std::set<Labels> all;
  MemoryLoan memory(context.store.query_memory());
  uint64_t label_count = 0;
  const auto add = [&](const Labels& labels) {
    if (!labels.empty() && all.insert(labels).second) label_count += labels.size();
    return memory.grow_to(label_count * kBytesPerLabel);
  };
  const auto add_type = [&](const OfType& type) -> Status {
    if (!names.empty()) return visit_groups(type, names, add);
    for (const MatchedProcess* process : type.processes)
      INGLE_TRY(add(listed_labels(*process, type.subset.id, listing)));
    return {};
  };
  INGLE_TRY(visit_types(context, listing, add_type));
  return all;
}

Result<std::optional<TimeRange>> stored_starts(const Context& context) {
  constexpr TimeRange kEver{0, kMaxTime};
  std::optional<TimeRange> starts;
  const auto note = [&](Nanos first, Nanos last) {
    starts = starts ? TimeRange{std::min(starts->from, first), std::max(starts->to, last)} : TimeRange{first, last};
    return Status();
  };
  INGLE_ASSIGN(Snapshot snapshot, context.store.read());
  INGLE_ASSIGN(const std::vector<TreeRow> trees, snapshot.catalog().trees({context.tenant, ""}));
  for (const TreeRow& tree : trees) {
    INGLE_ASSIGN(const std::vector<PackRow> packs, snapshot.catalog().packs(tree.ids.lines, kNoPin, kEver));
    for (const PackRow& pack : packs) INGLE_TRY(note(pack.first_start, pack.last_start));
    INGLE_TRY(snapshot.catalog().scan_head(tree.ids.lines, kEver, [&](const HeadRow& row) {
      return note(row.profile.timing.start, row.profile.timing.start);
    }));
  }
  return starts;
}

}  // namespace ingle::grafana
