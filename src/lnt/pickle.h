// Reads the data in a Python pickle of protocols 0 to 5. It imports nothing and calls nothing.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace ingle::lnt {

// Values refer to each other by position, so one may be shared, or hold itself. Whoever walks them must bound both the
// depth and the work.
struct Pickle {
  using Id = uint32_t;

  enum class Kind : uint8_t { kNone, kBool, kWhole, kNegative, kFloat, kText, kList, kTuple, kDict };

  struct Value {
    Kind kind = Kind::kNone;
    // The truth of a kBool, the magnitude of a kWhole or kNegative, the bits of a kFloat, or a position in a list
    // below.
    uint64_t bits = 0;
  };

  std::deque<Value> values;
  std::deque<std::string> texts;      // Strings as UTF-8, and bytes as they are. Neither has been checked.
  std::deque<std::vector<Id>> items;  // A dictionary's are its keys and values in turn, with any repeats.
  Id root = 0;
};

// The result takes about `max_bytes` of memory at most. A failure starts with "pickle: at byte N: ".
Result<Pickle> read_pickle(std::string_view bytes, uint64_t max_bytes);

}  // namespace ingle::lnt
