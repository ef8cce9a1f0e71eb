#pragma once

#include <span>
#include <vector>

#include "profile/sample_builder.h"
#include "profile/tree_copy.h"
#include "store/store.h"
#include "store/vector.h"

namespace ingle {

struct MergeOptions {
  Detail detail = Detail::kFunctions;  // The store has no more than kLines.
  bool sample_labels = false;          // Otherwise they are summed away.
};

// Adds up vectors over one pair of trees.
class Accumulator {
 public:
  // Where one column of the result finds its values in a vector.
  struct Source {
    size_t target = 0;
    size_t column = 0;
    int64_t weight = 1;
  };

  Accumulator(StoredTrees trees, MergeOptions options, size_t column_count);

  Status add(std::string_view vector, std::span<const Source> sources);

  // The result shares the stored tree. Each column's sums are divided by its divisor.
  Profile finish(std::span<const SampleType> types, std::span<const int64_t> divisors) &&;

 private:
  Status find_rows();
  uint32_t row(Sample sample);

  StoredTrees trees_;
  MergeOptions options_;
  SampleBuilder samples_;
  std::vector<uint32_t> unlabelled_rows_;  // By node: the row plus one, or 0. It saves hashing in the usual case.
  std::vector<std::vector<Sum>> sums_;     // By column, then row.
  uint32_t row_count_ = 0;
  VectorReader reader_;
  std::vector<uint32_t> rows_;  // For each sample of the vector in reader_.
};

}  // namespace ingle
