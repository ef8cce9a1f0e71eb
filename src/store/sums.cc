#include "store/sums.h"

#include <algorithm>
#include <cmath>

#include "base/hash.h"
#include "profile/model_bytes.h"

namespace ingle {
namespace {

constexpr size_t kMostRecentLabelSets = 4096;
constexpr size_t kMostTables = 16;
constexpr size_t kMostTableEntries = 16 << 20;  // In all of them.

// A Profile's integers must add up within 64 bits, whatever their signs.
bool magnitudes_fit(const std::vector<int64_t>& values) {
  Int128 sum = 0;
  for (const int64_t value : values) sum += value < 0 ? -Int128{value} : value;
  return sum <= INT64_MAX;
}

}  // namespace

KeptLabels::KeptLabels(SampleKeys keys) : keys_(std::move(keys)) { intern(""); }

LabelSetId KeptLabels::id_of(std::string_view labels) {
  if (!keys_) return intern(labels);
  if (keys_->empty() || labels.empty()) return kNoLabels;
  if (recent_.size() >= kMostRecentLabelSets) recent_.clear();
  const auto [entry, is_new] = recent_.try_emplace(std::string(labels));
  if (!is_new) return entry->second;
  Cursor in(labels);
  LabelSet set = read_label_set(in);
  std::erase_if(set, [&](const SampleLabel& label) {
    return std::find(keys_->begin(), keys_->end(), label.key) == keys_->end();
  });
  std::string kept;
  append_label_set(kept, set);
  return entry->second = intern(kept);
}

LabelSetId KeptLabels::intern(std::string_view labels) {
  const uint32_t id = index_.find_or_add(hash_bytes(labels), [&](uint32_t known) { return sets_[known] == labels; });
  if (id == sets_.size()) sets_.emplace_back(labels);
  return LabelSetId{id};
}

Sum Sums::Lanes::at(size_t row) const {
  Sum sum(row < wide.size() ? wide[row] : 0, row < fractions.size() ? fractions[row] : 0);
  sum.add(Sum(narrow[row], 0));
  return sum;
}

void Sums::Lanes::add(size_t row, const Sum& sum) {
  int64_t total = 0;
  if (sum.fractions() == 0 && !__builtin_add_overflow(narrow[row], sum.integers(), &total)) {
    narrow[row] = total;
    return;
  }
  wide.resize(narrow.size());
  Sum rest(wide[row], 0);
  rest.add(sum);
  wide[row] = rest.integers();
  if (rest.fractions() == 0) return;
  fractions.resize(narrow.size());
  fractions[row] += rest.fractions();
}

void Sums::Lanes::add(std::span<const uint32_t> rows, const int64_t* values, int64_t weight) {
  int64_t* sums = narrow.data();
  for (size_t i = 0; i < rows.size(); ++i) {
    int64_t sum = 0;
    if (weight == 1 && !__builtin_add_overflow(sums[rows[i]], values[i], &sum)) [[likely]] {
      sums[rows[i]] = sum;
    } else {
      add(rows[i], Sum(Int128{values[i]} * weight, 0));
    }
  }
}

// Wide values come from roll-ups, and have their weight in them.
void Sums::Lanes::add(std::span<const uint32_t> rows, const Int128* values, int64_t /*weight*/) {
  for (size_t i = 0; i < rows.size(); ++i) add(rows[i], Sum(values[i], 0));
}

void Sums::Lanes::add(std::span<const uint32_t> rows, const double* values, int64_t weight) {
  fractions.resize(narrow.size());
  for (size_t i = 0; i < rows.size(); ++i) fractions[rows[i]] += values[i] * static_cast<double>(weight);
}

Values Sums::Lanes::divided_by(int64_t divisor) && {
  std::vector<double> rounded;
  if (divisor != 1 || !wide.empty() || !fractions.empty()) {
    bool whole = true;
    rounded.resize(narrow.size());
    for (size_t row = 0; row < narrow.size(); ++row) {
      const Number value = at(row).divided_by(divisor);
      const auto* integer = std::get_if<int64_t>(&value);
      rounded[row] = as_double(value);
      narrow[row] = integer != nullptr ? *integer : 0;
      whole &= integer != nullptr;
    }
    if (!whole) return rounded;
  }
  if (magnitudes_fit(narrow)) return std::move(narrow);
  return std::vector<double>(narrow.begin(), narrow.end());
}

inline uint32_t Sums::first_row(uint32_t& entry, Sample sample) {
  if (entry == 0) {
    samples_.push_back(sample);
    entry = static_cast<uint32_t>(samples_.size());
  }
  return entry - 1;
}

inline uint32_t Sums::row(Sample sample) {
  const uint32_t first = first_row(first_rows_[at(sample.node)], sample);
  return labels_->all().size() == 1 || samples_[first].labels == sample.labels ? first : further_row(sample);
}

uint32_t Sums::further_row(Sample sample) {
  const uint32_t entry =
      further_index_.find_or_add(hash_words(at(sample.node), at(sample.labels)), [&](uint32_t known) {
        const Sample& other = samples_[further_rows_[known]];
        return other.node == sample.node && other.labels == sample.labels;
      });
  if (entry == further_rows_.size()) {
    further_rows_.push_back(static_cast<uint32_t>(samples_.size()));
    samples_.push_back(sample);
  }
  return further_rows_[entry];
}

// Null if it has none. Which sets have one is settled with the first.
std::vector<uint32_t>* Sums::table_of(LabelSetId labels) {
  if (!has_tables_) return nullptr;
  if (tables_.empty()) tables_.resize(std::clamp<size_t>(kMostTableEntries / first_rows_.size(), 1, kMostTables));
  if (at(labels) >= tables_.size()) return nullptr;
  tables_[at(labels)].resize(first_rows_.size());
  return &tables_[at(labels)];
}

Status Sums::add(const Portion& portion, std::span<const Source> sources) {
  rows_.resize(portion.nodes.size());
  for (const VectorReader::Group& group : portion.groups) {
    const LabelSetId labels = labels_->id_of(group.labels);
    std::vector<uint32_t>* table = table_of(labels);
    for (size_t i = group.begin, end = group.end; i < end && table == nullptr; ++i)
      rows_[i] = row({portion.nodes[i], labels});
    for (size_t i = group.begin, end = group.end; i < end && table != nullptr; ++i)
      rows_[i] = first_row((*table)[at(portion.nodes[i])], {portion.nodes[i], labels});
  }
  for (Lanes& lanes : columns_) lanes.narrow.resize(samples_.size());
  for (const Source& source : sources) {
    INGLE_ASSIGN(const Amounts* amounts, portion.vector.column(source.column));
    for (const VectorReader::Group& group : portion.groups) {
      const auto rows = std::span(rows_).subspan(group.begin, group.end - group.begin);
      std::visit(
          [&](const auto& values) { columns_[source.target].add(rows, values.data() + group.begin, source.weight); },
          *amounts);
    }
  }
  return {};
}

void Sums::take(Sums& other) {
  rows_.resize(other.samples_.size());
  for (size_t i = 0; i < rows_.size(); ++i) rows_[i] = row(other.samples_[i]);
  for (size_t column = 0; column < columns_.size(); ++column) {
    Lanes& ours = columns_[column];
    const Lanes& theirs = other.columns_[column];
    ours.narrow.resize(samples_.size());
    ours.add(rows_, theirs.narrow.data(), 1);
    if (!theirs.wide.empty()) ours.add(std::span(rows_).first(theirs.wide.size()), theirs.wide.data(), 1);
    if (!theirs.fractions.empty())
      ours.add(std::span(rows_).first(theirs.fractions.size()), theirs.fractions.data(), 1);
  }
  other.clear(columns_.size());
}

void Sums::clear(size_t column_count) {
  for (const Sample& sample : samples_) first_rows_[at(sample.node)] = 0;
  samples_.clear();
  further_rows_.clear();
  further_index_ = {};
  columns_.assign(column_count, {});
}

uint64_t Sums::memory_bytes() const {
  const size_t tables = std::min(tables_.size(), labels_->all().size());
  return first_rows_.size() * (8 + 4 * tables) + memory_of_samples(samples_.size(), columns_.size()) +
         labels_->all().size() * 400;
}

std::string Sums::encode() const {
  std::vector<Amounts> columns;
  for (const Lanes& lanes : columns_) {
    const auto each = [&](auto get) {
      std::vector<decltype(get(Sum()))> values(samples_.size());
      for (size_t row = 0; row < values.size(); ++row) values[row] = get(lanes.at(row));
      return Amounts(std::move(values));
    };
    columns.push_back(!lanes.fractions.empty() ? each([](const Sum& sum) { return sum.rounded(); })
                      : !lanes.wide.empty()    ? each([](const Sum& sum) { return sum.integers(); })
                                               : Amounts(lanes.narrow));
  }
  return encode_vector(labels_->all(), samples_, columns);
}

Profile Sums::finish(CallTree tree, std::span<const SampleType> types, std::span<const int64_t> divisors) && {
  Profile profile{.tree = std::move(tree), .samples = std::move(samples_)};
  for (const std::string& labels : labels_->all()) {
    Cursor in(labels);
    profile.label_sets.push_back(read_label_set(in));
  }
  for (size_t column = 0; column < columns_.size(); ++column) {
    profile.columns.push_back({types[column], std::move(columns_[column]).divided_by(divisors[column]), 0});
  }
  return profile;
}

}  // namespace ingle
