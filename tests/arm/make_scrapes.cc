// Writes generated scrapes for print_deltas to standard output. Each processor could generate other ones, since the
// order in which arguments are evaluated differs, so they are made once and passed to both.
#include <iostream>

#include "collect/testing/random_process.h"

int main() {
  std::vector<ingle::testing::Scrape> scrapes;
  for (uint64_t seed = 0; seed < 50; ++seed) {
    ingle::testing::RandomProcess process(seed);
    for (int round = 0; round < 10; ++round) scrapes.push_back(process.scrape());
  }
  return (std::cout << ingle::testing::join_scrapes(scrapes) << std::flush) ? 0 : 1;
}
