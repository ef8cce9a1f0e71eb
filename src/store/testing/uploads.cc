#include "store/testing/uploads.h"

#include "base/hash.h"
#include "store/vector.h"

namespace ingle::testing {
namespace {

Result<Profile> read_row(Snapshot& snapshot, const ProfileRow& row) {
  INGLE_ASSIGN(const StoredTrees trees, snapshot.trees(row.trees));
  VectorReader reader;
  INGLE_TRY(reader.open(row.vector, trees.lines.size().nodes));
  INGLE_ASSIGN(const Values* values, reader.column(0));
  Profile profile{.tree = trees.lines, .columns = {{.values = *values}}};
  auto node = reader.nodes().begin();
  for (const VectorReader::Group& group : reader.groups()) {
    const auto labels = static_cast<LabelSetId>(profile.label_sets.size());
    profile.label_sets.push_back(group.labels);
    for (size_t i = 0; i < group.size; ++i) profile.samples.push_back({*node++, labels});
  }
  return profile;
}

}  // namespace

Upload upload_of(const Stacks& stacks, int second, const std::string& node) {
  uint64_t hash = 0;
  for (const auto& [stack, value] : stacks) hash = hash_words(hash, fingerprint(stack), value);
  return {.series = {.labels = {{"service_name", "shop"}, {"node", node}}, .name = "process_cpu"},
          .timing = {kEpoch + second * kSecond, 10 * kSecond, 10 * kSecond},
          .body_hash = hash,
          .profile = profile_of(stacks)};
}

Result<Stacks> stored_stacks(Store& store) {
  constexpr TimeRange kAlways{0, kMaxTime};
  INGLE_ASSIGN(Snapshot snapshot, store.read());
  INGLE_ASSIGN(const std::vector<Series> series, snapshot.list_series(kDefaultTenant, "", kAlways));
  Stacks sum;
  const auto add = [&](const ProfileRow& row) -> Status {
    INGLE_ASSIGN(const Profile profile, read_row(snapshot, row));
    for (const auto& [stack, value] : stacks_of(profile)) sum[stack] += value;
    return {};
  };
  for (const Series& one : series) {
    INGLE_TRY(snapshot.catalog().scan({&one.id, 1}, kAlways, CatalogReader::Parts::kTotalsAndVector, add));
  }
  return sum;
}

}  // namespace ingle::testing
