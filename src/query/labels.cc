#include "query/labels.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "query/in_matches.h"
#include "query/tally.h"
#include "store/shape_build.h"

namespace ingle {
namespace {

bool holds(std::string_view text, const std::string& search) {
  return search.empty() || to_lower(text).find(to_lower(search)) != std::string::npos;
}

template <class Item>
Page<Item> page_of(std::map<std::string, Item> all, const Paging& paging) {
  std::erase_if(all, [&](const auto& entry) { return !holds(entry.first, paging.search); });
  Page<Item> page{.count = all.size()};
  for (auto entry = all.upper_bound(paging.after); entry != all.end() && !page.has_more; ++entry) {
    page.has_more = paging.limit != 0 && page.items.size() == paging.limit;
    if (!page.has_more) page.items.push_back(std::move(entry->second));
  }
  return page;
}

// Adds the values that are wanted, or the first so many of them. Returns whether that is all.
Result<bool> add_sample_values(Query& query, const TallyOptions& options, std::map<std::string, LabelValue>& all) {
  std::set<ProfileType> types;  // One of each shape is enough, since all its columns have the same samples.
  for (const Shape* shape : shapes_in_use(query.matches())) {
    if (shape->may_have_sample_key(options.group_by) && !shape->types.empty())
      types.insert({shape->name, shape->types[0]});
  }
  bool is_all = true;
  for (const ProfileType& type : types) {
    INGLE_ASSIGN(const Tallies tallies, tally(query, type, options));
    is_all &= tallies.has_all_values;
    if (!tallies.groups.contains("")) continue;
    for (const auto& [value, by_time] : tallies.groups.at("").values) all.try_emplace(value, LabelValue{value});
  }
  return is_all;
}

}  // namespace

LabelCounts count_labels(const Matches& matches) {
  std::vector<bool> counted(matches.processes.size());
  LabelCounts counts;
  for (const Slice& slice : matches.slices) {
    if (counted[slice.process]) continue;
    counted[slice.process] = true;
    const MatchedProcess& process = matches.processes[slice.process];
    for (const uint32_t id : process.table->label_ids(process.id)) {
      const ProcessTable::Label& label = process.table->all_labels()[id];
      ++counts[label.name][label.value];
    }
  }
  return counts;
}

std::vector<std::string> sample_label_names(const Query& query) {
  std::set<std::string> names;
  for (const Shape* shape : shapes_in_use(query.matches()))
    names.insert(shape->sample_keys.begin(), shape->sample_keys.end());
  names.erase("");
  std::erase_if(names, is_build_id_key);
  return {names.begin(), names.end()};
}

bool is_on_samples(const Query& query, std::string_view name) {
  if (name.empty()) return false;
  const Matches& matches = query.matches();
  std::vector<bool> has_key;
  for (const Shape* shape : matches.shapes) has_key.push_back(shape->may_have_sample_key(name));
  return std::any_of(matches.slices.begin(), matches.slices.end(), [&](const Slice& slice) {
    return has_key[slice.shape] && matches.processes[slice.process].value(name).empty();
  });
}

Page<LabelName> label_names(const Query& query, const Paging& paging) {
  std::map<std::string, LabelName> all;
  for (const auto& [name, values] : count_labels(query.matches()))
    all[std::string(name)] = {std::string(name), values.size()};
  for (const std::string& name : sample_label_names(query))
    all.try_emplace(name, LabelName{name}).first->second.on_samples = true;
  return page_of(std::move(all), paging);
}

Result<Page<LabelValue>> label_values(Query& query, const std::string& name, const Paging& paging) {
  std::map<std::string, LabelValue> all;
  LabelCounts counts = count_labels(query.matches());
  for (const auto& [value, processes] : counts[name]) all[std::string(value)] = {std::string(value), processes};
  if (!is_on_samples(query, name)) return page_of(std::move(all), paging);

  TallyOptions options{.group_by = name, .wants_value = [&](std::string_view value) {
                         return !value.empty() && holds(value, paging.search);
                       }};
  const std::map<std::string, LabelValue> of_processes = all;
  INGLE_ASSIGN(const bool is_all, add_sample_values(query, options, all));
  if (is_all) return page_of(std::move(all), paging);

  // There are too many to count, and those of this page may be past the ones that were kept.
  Paging bounded = paging;
  bounded.limit = std::min(paging.limit != 0 ? paging.limit : SIZE_MAX, options.most_values - 1);
  if (!paging.after.empty()) {
    all = of_processes;
    options.wants_value = [&](std::string_view value) { return value > paging.after && holds(value, paging.search); };
    INGLE_TRY(add_sample_values(query, options, all));
  }
  Page<LabelValue> page = page_of(std::move(all), bounded);
  page.count.reset();
  return page;
}

Failure too_many_values(std::string_view label) {
  return fail(Fault::kTooLarge, fmt::format("the label {} has more than {} values; narrow the selector or the time",
                                            in_quotes(label), TallyOptions().most_values));
}

}  // namespace ingle
