#include "query/labels.h"

#include <set>

namespace ingle {

std::map<std::string, ProcessCounts, std::less<>> count_labels(std::span<const Series> series) {
  std::set<Labels> processes;
  for (const Series& one : series) processes.insert(one.labels);
  std::map<std::string, ProcessCounts, std::less<>> counts;
  for (const Labels& labels : processes) {
    for (const auto& [name, value] : labels) ++counts[name][value];
  }
  return counts;
}

}  // namespace ingle
