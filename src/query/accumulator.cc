#include "query/accumulator.h"

#include <algorithm>

namespace ingle {

Accumulator::Accumulator(StoredTrees trees, MergeOptions options, size_t column_count)
    : trees_(std::move(trees)),
      options_(options),
      unlabelled_rows_((options.detail == Detail::kFunctions ? trees_.functions : trees_.lines).size().nodes),
      sums_(column_count) {}

Status Accumulator::add(std::string_view vector, std::span<const Source> sources) {
  INGLE_TRY(reader_.open(vector, trees_.lines.size().nodes));
  INGLE_TRY(find_rows());
  for (const Source& source : sources) {
    INGLE_ASSIGN(const Values* column, reader_.column(source.column));
    std::vector<Sum>& sums = sums_[source.target];
    sums.resize(row_count_);
    std::visit(
        [&](const auto& values) {
          for (size_t i = 0; i < values.size(); ++i) sums[rows_[i]].add(values[i], source.weight);
        },
        *column);
  }
  return {};
}

Profile Accumulator::finish(std::span<const SampleType> types, std::span<const int64_t> divisors) && {
  for (size_t column = 0; column < sums_.size(); ++column) {
    samples_.add_column(types[column], 0);
    for (size_t row = 0; row < sums_[column].size(); ++row) {
      std::visit([&](auto value) { samples_.add(row, column, value); },
                 sums_[column][row].divided_by(divisors[column]));
    }
  }
  return std::move(samples_).finish(options_.detail == Detail::kFunctions ? trees_.functions : trees_.lines);
}

Status Accumulator::find_rows() {
  rows_.clear();
  auto line_node = reader_.nodes().begin();
  for (const VectorReader::Group& group : reader_.groups()) {
    const LabelSetId labels = options_.sample_labels ? samples_.intern(group.labels) : kNoLabels;
    for (size_t i = 0; i < group.size; ++i, ++line_node) {
      const NodeId node = options_.detail == Detail::kFunctions ? trees_.function_nodes[at(*line_node)] : *line_node;
      if (at(node) >= unlabelled_rows_.size()) return damaged("a function tree");
      rows_.push_back(row({node, labels}));
    }
  }
  return {};
}

uint32_t Accumulator::row(Sample sample) {
  uint32_t& known = unlabelled_rows_[at(sample.node)];
  if (sample.labels == kNoLabels && known != 0) return known - 1;
  const auto row = static_cast<uint32_t>(samples_.row(sample));
  if (sample.labels == kNoLabels) known = row + 1;
  row_count_ = std::max(row_count_, row + 1);
  return row;
}

}  // namespace ingle
