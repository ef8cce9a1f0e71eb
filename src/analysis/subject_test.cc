#include "analysis/subject.h"

#include "analysis/breakdown.h"
#include "base/testing/results.h"
#include "base/text.h"
#include "profile/tree_builder.h"

namespace ingle {
namespace {

// The names of the categories that a sample with this stack is in.
std::string categories_of(const std::vector<std::string>& stack) {
  TreeBuilder tree;
  NodeId node = kRoot;
  for (const std::string& name : stack) node = tree.child(node, tree.intern(Frame{.name = tree.intern(name)}));
  std::vector<std::string> names;
  for (const Category& category : all_categories()) {
    if (testing::must(Subject::of_category(category.name)).nodes_in(tree.snapshot())[at(node)] != 0)
      names.emplace_back(category.name);
  }
  return join(names, " ");
}

TEST(Category, KnowsTheCommonRuntimes) {
  for (const char* name : {"runtime.gcBgMarkWorker.func2", "(garbage collector)", "G1ParScanThreadState::trim_queue",
                           "gc_collect_main", "WKS::gc_heap::garbage_collect(int)", "ijl_gc_collect"}) {
    EXPECT_EQ(categories_of({"main", name, "leaf"}), "gc") << name;
  }
  for (const char* name :
       {"runtime.mallocgcTiny", "operator new(unsigned long)", "__libc_malloc", "cfree", "_PyObject_Malloc"}) {
    EXPECT_EQ(categories_of({name}), "allocation") << name;
  }
  for (const char* name : {"sync.(*Mutex).lockSlow", "java.util.concurrent.locks.ReentrantLock.lock",
                           "___pthread_mutex_lock", "take_gil"}) {
    EXPECT_EQ(categories_of({name}), "locks") << name;
  }
  for (const char* name :
       {"syscall.Syscall", "internal/runtime/syscall/linux.Syscall6", "do_syscall_64_[k]", "__GI___libc_write"}) {
    EXPECT_EQ(categories_of({name}), "syscalls") << name;
  }
  for (const char* name : {"main.read", "free_list_push", "runtime.gcd", "reader", "main.mallocs"})
    EXPECT_EQ(categories_of({name}), "") << name;
}

TEST(Category, CollectingWhileAllocatingIsCollecting) {
  EXPECT_EQ(categories_of({"runtime.mallocgc", "runtime.gcAssistAlloc"}), "gc");
}

TEST(Breakdown, AFewSamplesAreNoOutlier) {
  std::vector<BreakdownRow> rows(8, {.share = 0.1, .process_level = 1, .samples = 1e6});
  rows[0] = {.value = "brief", .share = 0.2, .process_level = 2, .samples = 20};
  rows[1] = {.value = "long", .share = 0.2, .process_level = 2, .samples = 1e6};
  const Breakdown breakdown = rank_breakdown("pod", rows, 0);
  EXPECT_TRUE(breakdown.rows[0].value == "long" && breakdown.rows[0].unusual && !breakdown.rows[1].unusual);
}

}  // namespace
}  // namespace ingle
