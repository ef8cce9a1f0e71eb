#pragma once

#include <atomic>
#include <string>

#include "base/testing/temporary_folder.h"
#include "profile/testing/stacks.h"
#include "sql/testing/postgres.h"
#include "store/store.h"

namespace ingle::testing {

// The start of a day.
inline constexpr Nanos kEpoch = 19'676 * kDay;

// Ten seconds of CPU from `node` of the service "shop", starting `second` seconds after kEpoch.
Upload upload_of(const Stacks& stacks, int second, const std::string& node = "n1");

// Everything that the default tenant has stored, summed over the line trees without the help of a query.
Result<Stacks> stored_stacks(Store& store);

class ManualClock : public Clock {
 public:
  Nanos now() const override { return now_; }
  void set(Nanos now) { now_ = now; }

 private:
  std::atomic<Nanos> now_ = kEpoch;
};

// A store of its own, whose clock stands at kEpoch. Its catalog is in PostgreSQL if the tests were given a server, and
// otherwise in its folder. Its packs are always there.
class TestStore {
 public:
  StoreSettings settings;  // For the next reopen() or open_node().
  ManualClock clock;

  // For tests of the data folder itself. Call it first.
  void stay_embedded() { is_embedded_ = true; }

  // Null if it is embedded.
  TestPostgres* postgres();

  Store& reopen();
  void close() { store_.reset(); }
  Store& operator*() { return store_ ? *store_ : reopen(); }
  Store* operator->() { return &**this; }

  // Another store on the same catalog and packs, as another node has. It must go before the next close() or reopen().
  std::unique_ptr<Store> open_node();

  const TemporaryFolder& folder() const { return folder_; }
  void run_sql(const char* sql);

  // Makes each insert into that table fail with "the disk is full", for one table at a time.
  void refuse_inserts(const std::string& table);
  void allow_inserts();

 private:
  TemporaryFolder folder_;
  bool is_embedded_ = !TestPostgres::is_configured();
  std::unique_ptr<TestPostgres> postgres_;
  std::unique_ptr<Store> store_;
};

}  // namespace ingle::testing
