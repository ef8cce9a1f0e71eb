#pragma once

#include <atomic>
#include <string>

#include "base/testing/temporary_folder.h"
#include "profile/testing/stacks.h"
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

// A store in a folder of its own, whose clock stands at kEpoch.
class TestStore {
 public:
  StoreSettings settings;  // For the next reopen().
  ManualClock clock;

  Store& reopen();
  void close() { store_.reset(); }
  Store& operator*() { return store_ ? *store_ : reopen(); }
  Store* operator->() { return &**this; }

  const TemporaryFolder& folder() const { return folder_; }
  void run_sql(const char* sql);

 private:
  TemporaryFolder folder_;
  std::unique_ptr<Store> store_;
};

}  // namespace ingle::testing
