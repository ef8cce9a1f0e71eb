#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "collect/testing/scrapes.h"
#include "delta/testing/made_profile.h"

namespace ingle::testing {

// A made-up process whose cumulative profile mostly grows, and now and then does everything that a delta must cope
// with. Its locations and labels come from small pools, so that duplicates and near misses are common.
class RandomProcess {
 public:
  explicit RandomProcess(uint64_t seed);

  // The profile is encoded in a new way each time. Some restarts are not signalled, and have to be noticed.
  Scrape scrape();

 private:
  uint64_t below(uint64_t limit) { return random_() % limit; }
  bool one_in(uint64_t n) { return below(n) == 0; }
  std::string word();

  void start();
  void choose_types();
  MadeLocation make_location();
  MadeSample make_sample();
  void grow();
  void pass_time();
  void disturb(MadeProfile& shown);
  Encoding choose_encoding();

  std::mt19937_64 random_;
  std::vector<MadeLocation> locations_;
  MadeProfile profile_;
};

}  // namespace ingle::testing
