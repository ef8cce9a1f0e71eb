#include "formats/jfr/tally.h"

#include <algorithm>
#include <array>

#include "base/hash.h"
#include "formats/sample_type_limit.h"

namespace ingle::jfr {
namespace {

// What people look for first. It orders the columns, and picks the default.
constexpr std::array<std::string_view, 12> kPreferred = {"cpu",
                                                         "wall",
                                                         "jdk.ExecutionSample",
                                                         "datadog.ExecutionSample",
                                                         "profiler.WallClockSample",
                                                         "profiler.Malloc.size",
                                                         "alloc_space",
                                                         "alloc_objects",
                                                         "delay",
                                                         "contentions",
                                                         "inuse_space",
                                                         "inuse_objects"};

size_t preference(std::string_view name) {
  return std::find(kPreferred.begin(), kPreferred.end(), name) - kPreferred.begin();
}

struct Source {
  const EventTally* tally;
  const Measure* measure;
};

// The measures that have values and are not outranked. The usual types come first, then the busiest classes.
std::vector<Source> choose_sources(const Tallies& tallies) {
  std::vector<Source> sources;
  std::map<std::string_view, int> best_ranks;
  for (const auto& [name, tally] : tallies) {
    for (const Measure& measure : tally.measures) {
      if (!tally.is_wanted || measure.sums.empty()) continue;
      sources.push_back({&tally, &measure});
      int& best = best_ranks[measure.type.name];
      best = std::max(best, measure.rank);
    }
  }
  std::erase_if(sources, [&](const Source& s) { return s.measure->rank < best_ranks[s.measure->type.name]; });
  const auto order = [](const Source& s) {
    return std::pair(s.measure->rank > 0 ? preference(s.measure->type.name) : kPreferred.size(), ~s.tally->events);
  };
  std::stable_sort(sources.begin(), sources.end(),
                   [&](const Source& a, const Source& b) { return order(a) < order(b); });
  return sources;
}

void add_values(const Source& source, size_t column, SampleBuilder& out) {
  const Measure& measure = *source.measure;
  // Each chunk has a snapshot of its own.
  const int64_t divisor = measure.rank > 0 && measure.type.kind == Kind::kGauge ? source.tally->chunks : 1;
  for (size_t i = 0; i < measure.sums.size(); ++i) {
    const size_t row = out.row(source.tally->samples[i]);
    std::visit([&](auto value) { out.add(row, column, value); }, measure.sums[i].divided_by(divisor));
  }
}

}  // namespace

size_t EventTally::row(Sample sample) {
  const uint32_t found = index.find_or_add(hash_words(at(sample.node), at(sample.labels)), [&](uint32_t known) {
    return samples[known].node == sample.node && samples[known].labels == sample.labels;
  });
  if (found == samples.size()) samples.push_back(sample);
  return found;
}

size_t EventTally::measure(SampleType type, int rank) {
  for (size_t i = 0; i < measures.size(); ++i) {
    if (measures[i].type.name == type.name) return i;
  }
  measures.push_back({std::move(type), rank});
  return measures.size() - 1;
}

Status add_columns(const Tallies& tallies, bool prefer_wall, const Limits& limits, SampleBuilder& out) {
  const std::vector<Source> sources = choose_sources(tallies);
  if (sources.empty()) {
    return fail(Fault::kBadInput,
                "the recording has no events with stacks; record for longer, or with settings=profile");
  }
  std::map<std::string_view, size_t> columns;
  for (const Source& source : sources) {
    const auto [entry, is_new] = columns.emplace(source.measure->type.name, out.columns().size());
    if (columns.size() > limits.max_sample_types) return too_many_sample_types(limits);
    if (is_new) out.add_column(source.measure->type);
    add_values(source, entry->second, out);
  }
  const auto best = std::min_element(out.columns().begin(), out.columns().end(), [](const Column& a, const Column& b) {
    return preference(a.type.name) < preference(b.type.name);
  });
  out.metadata().default_type = prefer_wall && columns.contains("wall") ? "wall" : best->type.name;
  return {};
}

}  // namespace ingle::jfr
