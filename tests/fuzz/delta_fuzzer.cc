// An input is a sequence of profiles and restart signals, on which each path must agree with the reference.
#include <vector>

#include "collect/testing/delta_comparison.h"
#include "collect/testing/scrapes.h"
#include "fuzzer.h"

namespace ingle::fuzz {
namespace {

using testing::Scrape;

// Longer sequences are slower, and reach nothing new but the forgetting of samples, which the seeds hold.
constexpr size_t kMostScrapes = 5;

// A new profile starts as a copy of another, so that the two have most samples in common.
void change_scrapes(std::vector<Scrape>& scrapes, Mutator& mutator) {
  if (scrapes.empty()) scrapes.emplace_back();
  auto chosen = scrapes.begin() + mutator.below(scrapes.size());
  const size_t choice = mutator.below(20);
  if (choice == 0) {
    chosen->restarted = !chosen->restarted;
  } else if (choice == 1) {
    std::swap(*chosen, scrapes.back());
  } else if (choice == 2) {
    scrapes.erase(chosen);
  } else {
    if (choice < 6 && scrapes.size() < kMostScrapes) chosen = scrapes.insert(scrapes.end(), Scrape{chosen->profile});
    if (choice == 6) chosen->profile = scrapes[mutator.below(scrapes.size())].profile;
    chosen->profile = mutator.change_message(chosen->profile);
  }
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  testing::DeltaComparison comparison;
  for (const Scrape& scrape : testing::split_scrapes(as_text(data, size))) {
    require(comparison.next(scrape.profile, scrape.restarted));
  }
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size, unsigned seed) {
  Mutator mutator(seed);
  std::vector<Scrape> scrapes = testing::split_scrapes(as_text(data, size));
  change_scrapes(scrapes, mutator);
  return hand_back(testing::join_scrapes(scrapes), data, size, max_size);
}
// NOLINTEND(readability-identifier-naming)

}  // namespace ingle::fuzz
