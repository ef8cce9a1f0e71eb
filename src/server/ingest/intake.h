#pragma once

#include "base/limits.h"
#include "base/metrics.h"
#include "collect/scraper.h"
#include "store/store.h"

namespace ingle {

// The one door into the store, for every protocol and for the scraper. Thread-safe.
class Intake {
 public:
  Intake(Store& store, const Limits& limits, Metrics& metrics) : store_(store), limits_(limits), metrics_(metrics) {}

  const Limits& limits() const { return limits_; }

  // `source` names the protocol in metrics.
  Status add(std::string_view source, const Upload& upload);

  Status add_scraped(const Scraped& scraped);

 private:
  Store& store_;
  Limits limits_;
  Metrics& metrics_;
};

}  // namespace ingle
