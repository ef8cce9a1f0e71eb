#include "store/testing/uploads.h"

#include <array>

#include "base/hash.h"
#include "base/testing/results.h"
#include "store/local_shelf.h"
#include "store/postgres_catalog.h"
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

// Lets several stores use one data folder, whose lock only one can have.
class SharedCatalog : public Catalog {
 public:
  explicit SharedCatalog(Catalog& catalog) : catalog_(catalog) {}

  Result<std::unique_ptr<CatalogReader>> read() override { return catalog_.read(); }
  Result<std::unique_ptr<CatalogWriter>> write() override { return catalog_.write(); }
  Status shrink() override { return catalog_.shrink(); }
  uint64_t disk_bytes() override { return catalog_.disk_bytes(); }

 private:
  Catalog& catalog_;
};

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

TestPostgres* TestStore::postgres() {
  if (!is_embedded_ && !postgres_) postgres_ = std::make_unique<TestPostgres>();
  return postgres_.get();
}

Store& TestStore::reopen() {
  close();
  store_ = is_embedded_ ? must(Store::open(must(open_folder(folder_.path())), settings, clock)) : open_node();
  return *store_;
}

std::unique_ptr<Store> TestStore::open_node() {
  std::unique_ptr<Catalog> catalog =
      is_embedded_ ? std::make_unique<SharedCatalog>((*this)->catalog()) : postgres_catalog(postgres()->open());
  must(make_folder(folder_ / "packs"));
  return must(Store::open({std::move(catalog), local_shelf(folder_ / "packs")}, settings, clock));
}

void TestStore::run_sql(const char* sql) {
  is_embedded_ ? must(must(sqlite::open_head(folder_.path()))->script(sql)) : postgres()->run_sql(sql);
}

void TestStore::refuse_inserts(const std::string& table) {
  const std::string trigger = "CREATE TRIGGER refuse BEFORE INSERT ON " + table;
  const std::string function =
      "CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'the disk is full'; END $$;";
  const std::string script = is_embedded_ ? trigger + " BEGIN SELECT RAISE(ABORT, 'the disk is full'); END"
                                          : function + trigger + " EXECUTE FUNCTION refuse()";
  run_sql(script.c_str());
}

void TestStore::allow_inserts() { run_sql(is_embedded_ ? "DROP TRIGGER refuse" : "DROP FUNCTION refuse CASCADE"); }

}  // namespace ingle::testing
