// The families of legacy text. Each is known by its first line, and has a file in this folder.
#pragma once

#include <memory>
#include <string_view>

#include "base/result.h"
#include "formats/legacy/draft.h"

namespace ingle::legacy {

// Reads what lies between the first line and the memory map. Lines come trimmed, and are not empty.
class Body {
 public:
  virtual ~Body() = default;

  // False for a line that is of no use.
  virtual bool read(std::string_view line) = 0;

  // Fails, or warns, if the text stopped short.
  virtual Status finish() = 0;
};

struct Family {
  bool (*starts_with)(std::string_view line);
  std::unique_ptr<Body> (*open)(std::string_view first_line, Draft& draft);
  bool repeats_first_line = false;
};

extern const Family kContention;
extern const Family kGoCounts;
extern const Family kGoroutineDump;
extern const Family kHeap;
extern const Family kJavaHeap;
extern const Family kJemalloc;
extern const Family kThreadz;

template <class Reader>
std::unique_ptr<Body> open_body(std::string_view first_line, Draft& draft) {
  return std::make_unique<Reader>(first_line, draft);
}

}  // namespace ingle::legacy
