#include "report/listing_sources.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include "base/limits.h"
#include "report/listing.h"

namespace ingle {
namespace {

constexpr size_t kMaxFunctions = 500;
constexpr uint64_t kMaxBytes = 2 * kMiB;
constexpr size_t kMaxTried = 5000;

// The first by self, the first by total, the second by self, and so on.
std::vector<const FunctionLines*> hottest_first(const Listing& listing) {
  std::vector<const FunctionLines*> by_self;
  by_self.reserve(listing.functions.size());
  for (const FunctionLines& function : listing.functions) by_self.push_back(&function);
  std::stable_sort(by_self.begin(), by_self.end(), [](const FunctionLines* a, const FunctionLines* b) {
    return std::abs(as_double(a->cost.self)) > std::abs(as_double(b->cost.self));
  });
  std::vector<const FunctionLines*> both;
  for (size_t i = 0; i < by_self.size(); ++i) both.insert(both.end(), {by_self[i], &listing.functions[i]});
  return both;
}

uint64_t bytes_of(const FunctionSource& source) {
  uint64_t bytes = 0;
  for (int64_t line = source.extent.first; line <= source.extent.last; ++line) bytes += source.text->line(line).size();
  return bytes;
}

}  // namespace

std::vector<EmbeddedSource> hottest_sources(const Profile& profile, const Column& shown, SourceFinder& finder) {
  std::vector<const Column*> columns = {&shown};
  for (const Column& column : profile.columns) {
    if (&column != &shown) columns.push_back(&column);
  }
  std::vector<EmbeddedSource> sources;
  std::set<std::tuple<std::string, std::string, int64_t>> tried;
  uint64_t bytes = 0;
  for (const Column* column : columns) {
    const Listing listing = list_lines(profile, *column, "", 0).value_or(Listing());
    for (const FunctionLines* function : hottest_first(listing)) {
      if (sources.size() == kMaxFunctions || tried.size() == kMaxTried) return sources;
      if (!tried.emplace(function->name, function->file, function->start_line).second) continue;
      FunctionSource source = finder.find(clues_of(*function));
      if (!source.text || bytes + bytes_of(source) > kMaxBytes) continue;
      bytes += bytes_of(source);
      sources.push_back({function->name, function->file, function->start_line, std::move(source)});
    }
  }
  return sources;
}

void write_sources(JsonWriter& json, const std::vector<EmbeddedSource>& sources) {
  json.key("sources").objects(sources, [&](const EmbeddedSource& function) {
    json.field("name", function.name);
    json.field("file", function.file);
    json.field("start_line", function.start_line);
    write_source(json, function.source);
  });
}

}  // namespace ingle
