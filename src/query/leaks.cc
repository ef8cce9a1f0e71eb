#include "query/leaks.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "compare/leaks/search.h"
#include "query/leak_reader.h"
#include "query/low_average.h"

namespace ingle {
namespace {

// These bound the work for one service and type.
constexpr size_t kMostProcesses = 2000;
constexpr size_t kSnapshotBudget = 100'000;
constexpr size_t kFewestSnapshotsEach = 48;

using Slices = LeakReader::Slices;
using Processes = std::vector<Slices>;

std::map<std::string_view, Processes> by_service(const Matches& matches) {
  Processes all(matches.processes.size());
  for (const Slice& slice : matches.slices) all[slice.process].push_back(&slice);
  std::map<std::string_view, Processes> services;
  for (size_t i = 0; i < all.size(); ++i) {
    if (!all[i].empty()) services[matches.processes[i].value(kServiceLabel)].push_back(std::move(all[i]));
  }
  return services;
}

// The one that was asked for, or else the best of the heap and the best of goroutines.
std::vector<ProfileType> types_to_search(const Query& query, const Processes& processes) {
  if (!query.selection().type.empty()) return {query.type()};
  std::set<uint32_t> shape_ids;
  for (const Slices& slices : processes) {
    for (const Slice* slice : slices) shape_ids.insert(slice->shape);
  }
  std::vector<const Shape*> shapes;
  shapes.reserve(shape_ids.size());
  for (const uint32_t id : shape_ids) shapes.push_back(query.matches().shapes[id]);
  const std::vector<ProfileType> types = profile_types(shapes);
  std::vector<SampleType> sample_types;
  sample_types.reserve(types.size());
  for (const ProfileType& type : types) sample_types.push_back(type.sample_type);
  std::vector<ProfileType> chosen;
  for (const size_t index : leaks::usual_types(sample_types)) chosen.push_back(types[index]);
  return chosen;
}

struct Candidate {
  const Slices* slices = nullptr;
  TimeRange time = {kMaxTime, 0};
  uint64_t profiles = 0;
};

// Those that have the type, in an order that does not depend on how their profiles lie in packs.
std::vector<Candidate> candidates_of(const Matches& matches, const Processes& processes, const ProfileType& type) {
  std::vector<Candidate> candidates;
  for (const Slices& slices : processes) {
    Candidate candidate{&slices};
    for (const Slice* slice : slices) {
      if (!type.column_in(*matches.shapes[slice->shape])) continue;
      const Digest& digest = slice->digest();
      candidate.time = {std::min(candidate.time.from, digest.first_start), std::max(candidate.time.to, digest.end)};
      candidate.profiles += digest.profiles;
    }
    if (candidate.profiles > 0) candidates.push_back(candidate);
  }
  const auto newness = [&](const Candidate& one) {
    return std::pair(one.time.to, matches.processes[one.slices->front()->process].hash());
  };
  std::sort(candidates.begin(), candidates.end(),
            [&](const auto& a, const auto& b) { return newness(a) > newness(b); });
  return candidates;
}

// The newest half, and the longest-lived of the rest.
void keep_most_telling(std::vector<Candidate>& candidates) {
  std::stable_sort(candidates.begin() + kMostProcesses / 2, candidates.end(),
                   [](const auto& a, const auto& b) { return a.time.length() > b.time.length(); });
  candidates.resize(kMostProcesses);
}

std::string selector_of(const Selection& selection, const Labels& labels) {
  Selector selector;
  for (const auto& [name, value] : labels) selector.matchers.push_back({name, value});
  return (selection.pin.empty() ? "" : "pin:" + selection.pin) + selector.text();
}

class StoredSearch {
 public:
  explicit StoredSearch(Query& query) : query_(query), loan_(query.store().query_memory()) {}

  Status add(std::string_view service, const Processes& processes, const ProfileType& type) {
    std::vector<Candidate> candidates = candidates_of(query_.matches(), processes, type);
    if (candidates.empty()) return {};
    if (candidates.size() > kMostProcesses) {
      report_.warnings.push_back(
          fmt::format("of the {} processes of {}, only the {} newest and longest-lived were searched",
                      candidates.size(), in_quotes(service), kMostProcesses));
      keep_most_telling(candidates);
    }
    for (const Candidate& candidate : candidates) {
      report_.profiles += candidate.profiles;
      searched_.insert(candidate.slices);
    }
    SampleType named = type.sample_type;
    named.name = short_name(type, query_.types());
    if (std::find(report_.types.begin(), report_.types.end(), named) == report_.types.end())
      report_.types.push_back(named);

    leaks::Holders holders(leaks::is_of_goroutines(named));
    LeakReader reader(query_, type, holders,
                      std::clamp(kSnapshotBudget / candidates.size(), kFewestSnapshotsEach, leaks::kMostSnapshots));
    return search_.add({std::string(service), named, holders, candidates.size(),
                        [&](size_t process) { return reader.read(*candidates[process].slices); },
                        [&](uint64_t bytes) { return loan_.grow_to(bytes); }});
  }

  Result<LeakReport> finish() && {
    INGLE_ASSIGN(const Summary summary, query_.summary(query_.type()));
    report_.warnings.insert(report_.warnings.begin(), summary.warnings.begin(), summary.warnings.end());
    std::erase_if(report_.warnings, is_warning_of_low_average);
    report_.range = query_.range();
    report_.processes = searched_.size();
    std::move(search_).finish(report_);
    for (Leak& leak : report_.leaks) leak.evidence.query = selector_of(query_.selection(), leak.processes[0].labels);
    return std::move(report_);
  }

 private:
  Query& query_;
  MemoryLoan loan_;
  leaks::Search search_{leaks::Origin::kStore};
  std::set<const Slices*> searched_;
  LeakReport report_;
};

}  // namespace

Result<LeakReport> find_leaks(Query& query) {
  const Selection& selection = query.selection();
  if (selection.at || selection.profile)
    return fail(Fault::kUsage, "a leak shows over time, so neither at nor a single profile goes with it");
  if (!selection.type.empty() && !query.type().profile_name.empty())
    INGLE_TRY(leaks::check_type(query.type().sample_type));
  const std::map<std::string_view, Processes> services = by_service(query.matches());
  StoredSearch search(query);
  for (const auto& [service, processes] : services) {
    for (const ProfileType& type : types_to_search(query, processes)) INGLE_TRY(search.add(service, processes, type));
  }
  return std::move(search).finish();
}

}  // namespace ingle
