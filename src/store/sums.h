// Adds vectors up.
#pragma once

#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include "base/id_index.h"
#include "store/scan.h"

namespace ingle {

// Numbers the label sets of samples, with the labels that do not matter left out.
class KeptLabels {
 public:
  explicit KeptLabels(SampleKeys keys);

  // Here and in the result of all(), a set is as append_label_set() writes it.
  LabelSetId id_of(std::string_view labels);
  const std::vector<std::string>& all() const { return sets_; }

 private:
  LabelSetId intern(std::string_view labels);

  SampleKeys keys_;
  std::vector<std::string> sets_;
  IdIndex index_;
  std::unordered_map<std::string, LabelSetId> recent_;  // By the whole set.
};

// About what that many samples take, with their analysis.
inline uint64_t memory_of_samples(size_t samples, size_t columns) { return uint64_t{samples} * (48 + 16 * columns); }

// Exact sums by node and label set. Only sums of fractions depend on the order of adding.
class Sums {
 public:
  // Which column of a portion goes into which of the sums.
  struct Source {
    size_t column = 0;
    size_t target = 0;
    int64_t weight = 1;
  };

  // `labels` must outlive it.
  Sums(uint32_t node_count, size_t column_count, KeptLabels& labels)
      : labels_(&labels), first_rows_(node_count), columns_(column_count) {}

  // For when the tree has grown.
  void grow_to(uint32_t node_count) { first_rows_.resize(node_count); }

  // Rows are then found without hashing for the first few label sets, at the cost of a table over all nodes for each.
  // That pays where the same stacks come with each of a few labels, such as versions. take() and clear() do not go
  // with it.
  void expect_few_labels() { has_tables_ = true; }

  Status add(const Portion& portion, std::span<const Source> sources);

  // Adds what `other` has, and empties it. The two share their labels.
  void take(Sums& other);
  void clear(size_t column_count);

  // An estimate, with the profile that finish() makes and its analysis.
  uint64_t memory_bytes() const;

  std::string encode() const;

  // The profile shares `tree`. Each column's sums are divided by its divisor.
  Profile finish(CallTree tree, std::span<const SampleType> types, std::span<const int64_t> divisors) &&;

 private:
  // A row's sum is that of its entries in all three. The last two are empty unless they are needed.
  struct Lanes {
    std::vector<int64_t> narrow;
    std::vector<Int128> wide;
    std::vector<double> fractions;

    Sum at(size_t row) const;
    void add(size_t row, const Sum& sum);
    void add(std::span<const uint32_t> rows, const int64_t* values, int64_t weight);
    void add(std::span<const uint32_t> rows, const Int128* values, int64_t weight);
    void add(std::span<const uint32_t> rows, const double* values, int64_t weight);
    Values divided_by(int64_t divisor) &&;
  };

  uint32_t first_row(uint32_t& entry, Sample sample);
  uint32_t row(Sample sample);
  uint32_t further_row(Sample sample);
  std::vector<uint32_t>* table_of(LabelSetId labels);

  KeptLabels* labels_;
  std::vector<uint32_t> first_rows_;  // By node: the row of its first label set plus one, or 0. It saves most hashing.
  bool has_tables_ = false;
  std::vector<std::vector<uint32_t>> tables_;  // By label set. Each is like first_rows_, and takes its place.
  IdIndex further_index_;
  std::vector<uint32_t> further_rows_;
  std::vector<Sample> samples_;  // By row.
  std::vector<Lanes> columns_;
  std::vector<uint32_t> rows_;  // For each sample of the portion in hand.
};

}  // namespace ingle
