// The store finds the stacks of a pprof upload by their digests, and walks new ones from a beginning that it knows.
#include "base/testing/results.h"
#include "formats/pprof.h"
#include "formats/pprof_lazy.h"
#include "store/testing/uploads.h"

namespace ingle {
namespace {

using testing::must;
using testing::Stacks;

// Each is the beginning of an earlier one and some more frames, or none.
Stacks related_stacks(std::mt19937& random, std::vector<std::string>& earlier) {
  Stacks stacks;
  for (int i = 0; i < 30; ++i) {
    std::string stack = earlier[random() % earlier.size()];
    stack = stack.substr(0, stack.find(';', random() % (2 * stack.size())));
    for (auto more = random() % 9; more > 0; --more) stack += random() % 2 == 0 ? ";f:1" : ";g:2";
    stacks[stack] += static_cast<int64_t>(1 + random() % 5);
    earlier.push_back(stack);
  }
  return stacks;
}

TEST(LazyUpload, StacksThatShareBeginningsAreStoredExactly) {
  std::mt19937 random(11);
  std::vector<std::string> earlier = {"main:1"};
  testing::TestStore store;
  Stacks expected;
  for (int second = 0; second < 40; ++second) {
    if (second == 25) store.reopen();  // It keeps the tree, and forgets the digests.
    const Stacks stacks = related_stacks(random, earlier);
    for (const auto& [stack, value] : stacks) expected[stack] += value;
    Upload upload = testing::upload_of(stacks, second);
    LazyProfile read = must(read_pprof_lazily(write_pprof(upload.profile), {}));
    upload.profile = std::move(read.profile);
    upload.stacks = read.stacks;
    must(store->add(upload));
  }
  EXPECT_EQ(must(testing::stored_stacks(*store)), expected);
}

}  // namespace
}  // namespace ingle
