#include "store/testing/uploads.h"

#include <array>

#include "base/hash.h"
#include "base/testing/results.h"
#include "store/sqlite/catalog.h"
#include "store/sqlite/folder.h"
#include "store/sums.h"

namespace ingle::testing {
namespace {

Result<Profile> sum_of(Snapshot& snapshot, const Part& part) {
  INGLE_ASSIGN(const StoredTree lines, snapshot.tree(part.trees.ids.lines));
  KeptLabels labels(std::nullopt);
  Sums sums(lines.tree.size().nodes, 1, labels);
  const ScanOptions options{.detail = Detail::kLines};
  Deadline never;
  Scanner scanner(snapshot, part, lines.tree, options, never);
  for (uint32_t span = 0; span < part.index->spans.size(); ++span) {
    INGLE_TRY(
        scanner.take({0, span}, [&](const Portion& portion) { return sums.add(portion, std::array{Sums::Source()}); }));
  }
  return std::move(sums).finish(lines.tree, std::array{SampleType()}, std::array{int64_t{1}});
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
  INGLE_ASSIGN(Snapshot snapshot, store.read());
  INGLE_ASSIGN(const Parts parts, snapshot.parts({std::string(kDefaultTenant)}, {0, kMaxTime}));
  Stacks sum;
  for (const Part& part : parts.list) {
    INGLE_ASSIGN(const Profile profile, sum_of(snapshot, part));
    for (const auto& [stack, value] : stacks_of(profile)) sum[stack] += value;
  }
  return sum;
}

Store& TestStore::reopen() {
  close();
  store_ = must(Store::open(must(open_folder(folder_.path())), settings, clock));
  return *store_;
}

void TestStore::run_sql(const char* sql) { must(must(sqlite::open_head(folder_.path()))->script(sql)); }

}  // namespace ingle::testing
