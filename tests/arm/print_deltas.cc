// usage: print_deltas FILE...
// Feeds the scrapes of each file to a stream on the best path, and writes all that it gives to standard output.
#include <fstream>
#include <iostream>
#include <sstream>

#include "collect/testing/scrapes.h"
#include "delta/delta.h"

namespace ingle {
namespace {

void print_deltas(const std::vector<testing::Scrape>& scrapes) {
  delta::Stream stream;
  delta::Scratch scratch;
  for (const testing::Scrape& scrape : scrapes) {
    if (const Result<delta::Step> step = stream.next(scrape.profile, scratch, scrape.restarted)) {
      std::cout << static_cast<int>(step->outcome) << ' ' << step->clamped_values << ' ' << step->profile << '\n';
    } else {
      std::cout << step.error().message << '\n';
    }
  }
}

}  // namespace
}  // namespace ingle

int main(int argc, char** argv) {
  size_t count = 0;
  for (int i = 1; i < argc; ++i) {
    std::ostringstream bytes;
    if (!(bytes << std::ifstream(argv[i], std::ios::binary).rdbuf())) {
      std::cerr << argv[i] << " is empty or cannot be read\n";
      return 1;
    }
    const std::vector<ingle::testing::Scrape> scrapes = ingle::testing::split_scrapes(bytes.str());
    ingle::print_deltas(scrapes);
    count += scrapes.size();
  }
  std::cerr << count << " profiles took the " << ingle::delta::best_path_name() << " path\n";
  return std::cout.flush() ? 0 : 1;
}
