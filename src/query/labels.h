// The labels of a selection's processes and samples.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "query/query.h"

namespace ingle {

// For each label of processes, and each of its values, how many have it. It points into the parts' indexes.
using LabelCounts = std::map<std::string_view, std::map<std::string_view, uint64_t>, std::less<>>;
LabelCounts count_labels(const Matches& matches);

// Sorted.
std::vector<std::string> sample_label_names(const Query& query);
bool is_on_samples(const Query& query, std::string_view name);

// Lists are sorted by their bytes.
struct Paging {
  std::string search;  // Only what holds this, in any case.
  std::string after;   // Only what comes later.
  size_t limit = 0;    // 0 is all.
};

template <class Item>
struct Page {
  std::vector<Item> items;
  std::optional<uint64_t> count;  // Of all that fit `search`. Unknown for a sample label with very many values.
  bool has_more = false;
};

struct LabelName {
  std::string name;
  std::optional<uint64_t> value_count;  // Unknown for a label of samples.
  bool on_samples = false;
};

struct LabelValue {
  std::string value;
  std::optional<uint64_t> processes;  // Unknown for a value on samples.
};

Page<LabelName> label_names(const Query& query, const Paging& paging);
Result<Page<LabelValue>> label_values(Query& query, const std::string& name, const Paging& paging);

// The refusal of a view with a row or line for each value of a sample label that has too many.
Failure too_many_values(std::string_view label);

}  // namespace ingle
