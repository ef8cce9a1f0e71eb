#pragma once

#include <list>
#include <memory>
#include <string>

#include "native/binary.h"

namespace ingle::native {

// Keeps binaries open within a budget. What was used longest ago goes first, and the last one always stays. For one
// thread at a time.
class BinaryCache {
 public:
  explicit BinaryCache(uint64_t budget_bytes) : budget_(budget_bytes) {}

  // Null if it is not kept.
  std::shared_ptr<const Binary> find(const std::string& key);
  void add(std::string key, std::shared_ptr<const Binary> binary);
  void drop(const std::string& key);
  void drop_starting_with(const std::string& prefix);

 private:
  void shrink();

  uint64_t budget_;
  std::list<std::pair<std::string, std::shared_ptr<const Binary>>> entries_;  // The last used first.
};

}  // namespace ingle::native
