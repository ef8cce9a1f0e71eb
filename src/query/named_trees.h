// Names the bare frames of stored trees from a library of binaries.
#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "query/binary_library.h"
#include "store/tree_namer.h"

namespace ingle {

// A named tree is kept, and extended as the stored one grows. It is made anew when a binary of it comes or goes. Past
// the budget, those that were used longest ago go first.
class NamedTrees : public TreeNamer {
 public:
  // The library must outlive it.
  NamedTrees(BinaryLibrary& library, uint64_t budget_bytes) : library_(library), budget_(budget_bytes) {}

  Result<std::optional<NamedTree>> name(std::string_view tenant, TreeIdentity id, const CallTree& stored, Detail detail,
                                        Deadline& deadline) override;

 private:
  class Work;
  struct Entry;

  std::shared_ptr<Entry> entry_of(TreeIdentity id, Detail detail);
  void resize(Entry& entry, uint64_t bytes);

  BinaryLibrary& library_;
  uint64_t budget_;
  std::mutex mutex_;  // Guards the next.
  std::map<std::pair<TreeIdentity, Detail>, std::shared_ptr<Entry>> entries_;
};

}  // namespace ingle
