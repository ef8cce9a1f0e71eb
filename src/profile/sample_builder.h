#pragma once

#include <span>
#include <vector>

#include "base/id_index.h"
#include "profile/profile.h"

namespace ingle {

// Collects the label sets, samples and columns of a profile, for a tree that is built elsewhere.
class SampleBuilder {
 public:
  SampleBuilder();

  // Returns the new column's index. A name that is taken gets a suffix, as in "cpu_2".
  size_t add_column(SampleType type, uint64_t profiles = 1);
  const std::vector<Column>& columns() const { return out_.columns; }
  void count_profiles(size_t column, uint64_t more) { out_.columns[column].profiles += more; }

  // `labels` may be in any order. One with neither text nor number nor unit counts as absent, as in pprof.
  LabelSetId intern(LabelSet labels);

  void reserve(size_t samples);
  size_t size() const { return out_.samples.size(); }

  // The row of this sample in every column. A new one starts at zero.
  size_t row(Sample sample);

  // A column turns to floating point on its first fraction, or, with a warning, when 64 bits no longer hold its sums.
  void add(size_t row, size_t column, int64_t value);
  void add(size_t row, size_t column, double value);
  // The same for a whole list: each value goes to the row at its own index in `rows`.
  void add(std::span<const uint32_t> rows, size_t column, const Values& values);

  Metadata& metadata() { return out_.metadata; }
  // A repeated warning is kept once.
  void warn(const std::string& warning);

  // `tree` must hold the node of every sample.
  Profile finish(CallTree tree) &&;

 private:
  std::vector<double>& fractions(size_t column);

  Profile out_;
  IdIndex label_index_;
  IdIndex sample_index_;
  std::vector<uint64_t> magnitudes_;  // For each integer column, the sum of the magnitudes of all that was added.
};

}  // namespace ingle
