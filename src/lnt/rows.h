// Instructions in columns, with no allocation for each: the way from any form to a Code or a packed record.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "lnt/parts.h"
#include "lnt/reader.h"

namespace ingle::lnt {

struct Rows {
  std::vector<uint64_t> addresses;
  std::vector<std::string_view> texts;  // They point into the source.
  std::vector<double> values;           // Instruction by instruction, one for each counter of the function.
};

// What one row counts as in an Allowance, besides its text.
constexpr uint64_t row_bytes(uint64_t counters) { return 2 * sizeof(uint64_t) + counters * sizeof(double); }

Code to_code(const Function& function, const Rows& rows);

class Expanded::Source {
 public:
  explicit Source(const ReadOptions& options) : options_(options) {}
  virtual ~Source() = default;

  const ReadOptions& options() const { return options_; }
  virtual const Index& index() const = 0;

  // Replaces the content of `rows`.
  virtual Status read_rows(size_t function, Allowance& allowance, Rows& rows) const = 0;

 private:
  ReadOptions options_;
};

}  // namespace ingle::lnt
