#include "store/vector.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "base/block.h"
#include "base/number_bytes.h"
#include "store/packed_numbers.h"
#include "store/series.h"

namespace ingle {
namespace {

// An integer is base + factor * number.
enum Encoding : uint8_t { kPacked = 0, kVarints = 1, kDoubles = 2, kWide = 3, kEncodingCount };

// A stable sort by one digit of a key.
template <class Digit>
void sort_by_digit(std::vector<uint32_t>& rows, std::vector<uint32_t>& scratch, size_t digit_count, Digit digit) {
  std::vector<uint32_t> places(digit_count);
  for (const uint32_t row : rows) ++places[digit(row)];
  std::exclusive_scan(places.begin(), places.end(), places.begin(), 0U);
  for (const uint32_t row : rows) scratch[places[digit(row)]++] = row;
  rows.swap(scratch);
}

// By label set, then by node. A radix sort takes a third of the time that std::sort does.
std::vector<uint32_t> sorted_rows(std::span<const Sample> samples, size_t label_set_count) {
  std::vector<uint32_t> rows(samples.size());
  std::vector<uint32_t> scratch(samples.size());
  std::iota(rows.begin(), rows.end(), 0);
  uint32_t bits = 0;
  for (const Sample& sample : samples) bits |= at(sample.node);
  const int width = std::max(1, static_cast<int>(std::bit_width(bits)));
  const int passes = (width + 10) / 11;
  const int digit_width = (width + passes - 1) / passes;
  const uint32_t mask = (1U << digit_width) - 1;
  for (int shift = 0; shift < width; shift += digit_width) {
    sort_by_digit(rows, scratch, mask + 1, [&](uint32_t row) { return at(samples[row].node) >> shift & mask; });
  }
  if (label_set_count > 1)
    sort_by_digit(rows, scratch, label_set_count, [&](uint32_t row) { return at(samples[row].labels); });
  return rows;
}

void append_groups_and_nodes(std::string& out, std::span<const std::string> label_sets, std::span<const Sample> samples,
                             const std::vector<uint32_t>& rows) {
  std::string groups;
  std::vector<uint64_t> gaps(rows.size());
  for (size_t end = 0; end < rows.size();) {
    const size_t begin = end;
    const LabelSetId labels = samples[rows[begin]].labels;
    for (uint32_t next = 0; end < rows.size() && samples[rows[end]].labels == labels; ++end) {
      gaps[end] = at(samples[rows[end]].node) - next;
      next = at(samples[rows[end]].node) + 1;
    }
    append_varint(groups, end - begin);
    append_sized_bytes(groups, label_sets[at(labels)]);
  }
  append_block(out, groups);
  append_packed(out, gaps);
}

struct EncodedColumn {
  Encoding encoding = kPacked;
  int64_t base = 0;
  uint64_t factor = 1;
  std::string bytes;
  std::vector<uint64_t> numbers;  // Of the first two encodings.
};

template <class V, class Append>
std::string block_of(const std::vector<V>& values, Append append) {
  std::string plain;
  for (const V value : values) append(plain, value);
  std::string block;
  append_block(block, plain);
  return block;
}

EncodedColumn encode_column(const std::vector<double>& values, const EncodedColumn& /*before*/) {
  return {.encoding = kDoubles, .bytes = block_of(values, append_double)};
}

// What each of `units` must be multiplied by to give `numbers`, or 0 if there is no such whole number.
uint64_t ratio(const std::vector<uint64_t>& numbers, const std::vector<uint64_t>& units) {
  const size_t first =
      std::find_if(units.begin(), units.end(), [](uint64_t unit) { return unit != 0; }) - units.begin();
  if (first == units.size()) return 0;
  const uint64_t factor = numbers[first] / units[first];
  for (size_t i = 0; i < units.size(); ++i) {
    uint64_t product = 0;
    if (__builtin_mul_overflow(units[i], factor, &product) || product != numbers[i]) return 0;
  }
  return factor;
}

// The common factor is taken out, which leaves CPU nanoseconds equal to the count of samples beside them.
EncodedColumn encode_column(const std::vector<int64_t>& values, const EncodedColumn& before) {
  EncodedColumn column{.base = values.empty() ? 0 : *std::min_element(values.begin(), values.end()), .factor = 0};
  std::vector<uint64_t>& numbers = column.numbers;
  numbers.resize(values.size());
  for (size_t i = 0; i < values.size(); ++i)
    numbers[i] = static_cast<uint64_t>(values[i]) - static_cast<uint64_t>(column.base);
  if (const uint64_t factor = ratio(numbers, before.numbers); factor != 0)
    return {before.encoding, column.base, factor, before.bytes, before.numbers};
  for (size_t i = 0; i < numbers.size() && column.factor != 1; ++i) {
    if (column.factor == 0 || numbers[i] % column.factor != 0) column.factor = std::gcd(column.factor, numbers[i]);
  }
  uint64_t bits = 0;
  for (uint64_t& number : numbers) bits |= number = column.factor > 1 ? number / column.factor : number;
  if (bits < kPackedLimit) append_packed(column.bytes, numbers);
  if (bits < kPackedLimit && column.bytes.size() <= numbers.size() + 8) return column;

  // Sizes in bytes are large, and the same few recur, which zstd makes more of.
  std::string block = block_of(numbers, append_varint);
  if (column.bytes.empty() || block.size() < column.bytes.size()) {
    column.encoding = kVarints;
    column.bytes = std::move(block);
  }
  return column;
}

EncodedColumn encode_column(const std::vector<Int128>& values, const EncodedColumn& before) {
  const bool narrow = std::all_of(values.begin(), values.end(), [](Int128 v) { return v == static_cast<int64_t>(v); });
  if (narrow) return encode_column(std::vector<int64_t>(values.begin(), values.end()), before);
  return {.encoding = kWide, .bytes = block_of(values, append_wide)};
}

template <class V>
std::vector<V> in_order(const std::vector<V>& values, const std::vector<uint32_t>& rows) {
  std::vector<V> ordered(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) ordered[i] = values[rows[i]];
  return ordered;
}

template <class V>
void read_list(Cursor& in, size_t count, Amounts& out, V (*read)(Cursor&)) {
  for (V& value : out.emplace<std::vector<V>>(count)) value = read(in);
}

}  // namespace

std::string encode_vector(std::span<const std::string> label_sets, std::span<const Sample> samples,
                          std::span<const Amounts> columns) {
  const std::vector<uint32_t> rows = sorted_rows(samples, label_sets.size());
  std::string out;
  append_groups_and_nodes(out, label_sets, samples, rows);
  append_varint(out, columns.size());
  std::vector<std::string> earlier;
  EncodedColumn column;
  for (const Amounts& amounts : columns) {
    column = std::visit([&](const auto& values) { return encode_column(in_order(values, rows), column); }, amounts);
    const size_t first_equal = std::find(earlier.begin(), earlier.end(), column.bytes) - earlier.begin();
    for (const uint64_t value :
         {uint64_t{column.encoding}, zigzag(column.base), column.factor, uint64_t{first_equal}}) {
      append_varint(out, value);
    }
    if (first_equal == earlier.size()) append_sized_bytes(out, column.bytes);
    earlier.push_back(column.bytes);
  }
  return out;
}

Status VectorReader::open(std::string_view bytes, uint32_t node_count) {
  Cursor in(bytes);
  read_groups(in);
  read_nodes(in, node_count);
  columns_.resize(in.count());
  for (size_t i = 0; i < columns_.size(); ++i) {
    columns_[i] = {in.varint_below(kEncodingCount), in.signed_varint(), in.varint()};
    const size_t source = in.varint_below(i + 1);
    columns_[i].bytes = source == i ? in.sized_bytes() : columns_[source].bytes;
  }
  if (in.failed() || !in.at_end()) return damaged("a vector");
  return {};
}

Status VectorReader::open_groups(std::string_view bytes) {
  Cursor in(bytes);
  read_groups(in);
  if (in.failed()) return damaged("a vector");
  return {};
}

Result<const Amounts*> VectorReader::column(size_t index) {
  if (index >= columns_.size()) return damaged("a vector");
  const ColumnHeader& header = columns_[index];
  Cursor stored(header.bytes);
  Cursor in(header.encoding == kPacked ? stored.bytes(header.bytes.size()) : read_block(stored, buffer_));
  if (header.encoding == kDoubles) read_list(in, nodes_.size(), others_, read_double);
  if (header.encoding == kWide) read_list(in, nodes_.size(), others_, read_wide);
  const Amounts* amounts = header.encoding >= kDoubles ? &others_ : read_integers(header, in);
  if (stored.failed() || in.failed() || !in.at_end()) return damaged("a vector");
  return amounts;
}

const Amounts* VectorReader::read_integers(const ColumnHeader& header, Cursor& in) {
  if (header.encoding == kPacked) {
    // Columns often share their bytes.
    const bool in_hand = packed_source_ != nullptr && header.bytes.data() == packed_source_;
    in_hand ? void(in.bytes(header.bytes.size())) : read_packed(in, nodes_.size(), numbers_);
    packed_source_ = !in.failed() && in.at_end() ? header.bytes.data() : nullptr;
  } else {
    packed_source_ = nullptr;
    numbers_.resize(nodes_.size());
    for (uint64_t& number : numbers_) number = in.varint();
  }
  auto& values = std::get<std::vector<int64_t>>(integers_);
  values.resize(numbers_.size());
  const auto base = static_cast<uint64_t>(header.base);
  const uint64_t factor = header.factor;
  std::transform(numbers_.begin(), numbers_.end(), values.begin(),
                 [=](uint64_t n) { return static_cast<int64_t>(base + factor * n); });
  return &integers_;
}

void VectorReader::read_groups(Cursor& in) {
  groups_.clear();
  Cursor block(read_block(in, label_buffer_));
  for (size_t begin = 0; !block.at_end(); begin = groups_.back().end) {
    const size_t end = begin + block.varint_below(UINT32_MAX);
    groups_.push_back({block.sized_bytes(), begin, end});
  }
  if (block.failed()) in.give_up();
}

void VectorReader::read_nodes(Cursor& in, uint32_t node_count) {
  packed_source_ = nullptr;
  read_packed(in, groups_.empty() ? 0 : groups_.back().end, numbers_);
  if (in.failed()) return;
  nodes_.resize(numbers_.size());
  for (const Group& group : groups_) {
    uint64_t next = 0;
    uint64_t bits = 0;
    for (size_t i = group.begin, end = group.end; i < end; ++i) {
      bits |= numbers_[i];
      next += numbers_[i];
      nodes_[i] = static_cast<NodeId>(next++);
    }
    if (bits > UINT32_MAX || next > node_count) in.give_up();
  }
}

}  // namespace ingle
