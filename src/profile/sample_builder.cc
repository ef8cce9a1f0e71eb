#include "profile/sample_builder.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/hash.h"
#include "base/text.h"

namespace ingle {
namespace {

// Columns grow only when they are written to, and to their full length at the end.
template <class V>
V& cell(std::vector<V>& values, size_t row) {
  while (values.size() <= row) values.push_back(0);
  return values[row];
}

}  // namespace

SampleBuilder::SampleBuilder() { intern({}); }

size_t SampleBuilder::add_column(SampleType type, uint64_t profiles) {
  const std::string wanted = type.name;
  const auto taken = [&](const Column& column) { return column.type.name == type.name; };
  for (int suffix = 2; std::any_of(out_.columns.begin(), out_.columns.end(), taken); ++suffix) {
    type.name = fmt::format("{}_{}", wanted, suffix);
  }
  out_.columns.push_back({std::move(type), {}, profiles});
  magnitudes_.push_back(0);
  return out_.columns.size() - 1;
}

LabelSetId SampleBuilder::intern(LabelSet labels) {
  std::erase_if(labels, [](const SampleLabel& l) { return l.text.empty() && l.number == 0 && l.unit.empty(); });
  std::stable_sort(labels.begin(), labels.end(), [](const auto& a, const auto& b) { return a.key < b.key; });
  uint64_t hash = 0;
  for (const SampleLabel& label : labels) {
    hash = hash_words(hash, hash_bytes(label.key), hash_bytes(label.text), label.number, hash_bytes(label.unit));
  }
  const uint32_t id = label_index_.find_or_add(hash, [&](uint32_t known) { return out_.label_sets[known] == labels; });
  if (id == out_.label_sets.size()) out_.label_sets.push_back(std::move(labels));
  return LabelSetId{id};
}

void SampleBuilder::reserve(size_t samples) {
  sample_index_.reserve(samples);
  out_.samples.reserve(samples);
}

size_t SampleBuilder::row(Sample sample) {
  const uint32_t row = sample_index_.find_or_add(hash_words(at(sample.node), at(sample.labels)), [&](uint32_t known) {
    return out_.samples[known].node == sample.node && out_.samples[known].labels == sample.labels;
  });
  if (row == out_.samples.size()) out_.samples.push_back(sample);
  return row;
}

void SampleBuilder::add(size_t row, size_t column, int64_t value) {
  if (auto* integers = std::get_if<std::vector<int64_t>>(&out_.columns[column].values)) {
    magnitudes_[column] += value < 0 ? 0 - static_cast<uint64_t>(value) : value;
    if (magnitudes_[column] <= INT64_MAX) {
      cell(*integers, row) += value;
      return;
    }
    warn(fmt::format("the values of {} add up to more than 64 bits hold, so they are rounded to 53 bits",
                     in_quotes(out_.columns[column].type.name)));
  }
  add(row, column, static_cast<double>(value));
}

void SampleBuilder::add(size_t row, size_t column, double value) { cell(fractions(column), row) += value; }

void SampleBuilder::add(std::span<const uint32_t> rows, size_t column, const Values& values) {
  std::visit([&](auto& sums) { sums.resize(out_.samples.size()); }, out_.columns[column].values);
  const auto add_each = [&](const auto& list) {
    for (size_t i = 0; i < rows.size(); ++i) {
      if (list[i] != 0) add(rows[i], column, list[i]);
    }
  };
  std::visit(add_each, values);
}

void SampleBuilder::warn(const std::string& warning) {
  if (std::find(out_.warnings.begin(), out_.warnings.end(), warning) == out_.warnings.end()) {
    out_.warnings.push_back(warning);
  }
}

Profile SampleBuilder::finish(CallTree tree) && {
  for (Column& column : out_.columns) std::visit([&](auto& list) { list.resize(out_.samples.size()); }, column.values);
  out_.tree = std::move(tree);
  return std::move(out_);
}

std::vector<double>& SampleBuilder::fractions(size_t column) {
  Values& values = out_.columns[column].values;
  if (const auto* integers = std::get_if<std::vector<int64_t>>(&values)) {
    values = std::vector<double>(integers->begin(), integers->end());
  }
  return std::get<std::vector<double>>(values);
}

}  // namespace ingle
