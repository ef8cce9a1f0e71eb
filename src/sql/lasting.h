#pragma once

#include <mutex>
#include <set>
#include <string>

namespace ingle::sql {

// A connection finds a prepared statement by the address of its text. This gives one that is put together at run time
// an address for good, so there must be only so many.
inline const char* lasting(std::string statement) {
  static std::mutex mutex;
  static std::set<std::string> statements;
  const std::lock_guard lock(mutex);
  return statements.insert(std::move(statement)).first->c_str();
}

}  // namespace ingle::sql
