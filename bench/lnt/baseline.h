#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace ingle::bench {

// What LNT does for every disassembly request: it expands the four bzip2 streams with libbz2, one after another. Here
// that is all that is timed, and the memory for it is ready.
class Baseline {
 public:
  // `blob` must outlive it.
  static Result<Baseline> of(std::string_view blob);

  // Returns the bytes that they expand to.
  Result<uint64_t> expand();

 private:
  std::vector<std::string_view> streams_;
  std::string room_;
};

}  // namespace ingle::bench
