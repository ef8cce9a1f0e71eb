// The labels of the processes behind some series.
#pragma once

#include <map>
#include <span>
#include <string>

#include "store/records.h"

namespace ingle {

using ProcessCounts = std::map<std::string, size_t, std::less<>>;

// For each label name, and each of its values, the number of processes that have it.
std::map<std::string, ProcessCounts, std::less<>> count_labels(std::span<const Series> series);

}  // namespace ingle
