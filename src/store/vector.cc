#include "store/vector.h"

#include <algorithm>
#include <numeric>

#include "base/block.h"
#include "store/records.h"

namespace ingle {
namespace {

enum Encoding : uint8_t {
  kUnsigned = 0,  // Varints, to be multiplied by the factor.
  kSigned = 1,    // The same in zigzag.
  kDoubles = 2,
  kEncodingCount
};

// Rows by label set, then by node.
std::vector<uint32_t> sorted_rows(const Profile& profile) {
  std::vector<std::pair<uint64_t, uint32_t>> keyed;
  keyed.reserve(profile.samples.size());
  for (const Sample& sample : profile.samples) {
    keyed.emplace_back(uint64_t{at(sample.labels)} << 32 | at(sample.node), keyed.size());
  }
  std::sort(keyed.begin(), keyed.end());
  std::vector<uint32_t> rows;
  rows.reserve(keyed.size());
  for (const auto& entry : keyed) rows.push_back(entry.second);
  return rows;
}

void append_group(std::string& out, const LabelSet& labels, size_t size) {
  append_varint(out, size);
  append_varint(out, labels.size());
  for (const SampleLabel& label : labels) {
    append_sized_bytes(out, label.key);
    append_sized_bytes(out, label.text);
    append_varint(out, zigzag(label.number));
    append_sized_bytes(out, label.unit);
  }
}

void append_groups_and_nodes(std::string& out, const Profile& profile, const std::vector<uint32_t>& rows) {
  std::string groups;
  std::string gaps;
  for (size_t end = 0; end < rows.size();) {
    const size_t begin = end;
    const LabelSetId labels = profile.samples[rows[begin]].labels;
    for (uint32_t last = 0; end < rows.size() && profile.samples[rows[end]].labels == labels; ++end) {
      const uint32_t node = at(profile.samples[rows[end]].node);
      append_varint(gaps, node - last);
      last = node;
    }
    append_group(groups, profile.label_sets[at(labels)], end - begin);
  }
  append_block(out, groups);
  append_block(out, gaps);
}

struct EncodedColumn {
  Encoding encoding = kDoubles;
  int64_t factor = 1;
  std::string bytes;
};

EncodedColumn encode_column(const std::vector<double>& values, const std::vector<uint32_t>& rows) {
  EncodedColumn column;
  for (const uint32_t row : rows) append_double(column.bytes, values[row]);
  return column;
}

// The common factor is taken out, which leaves CPU nanoseconds equal to the count of samples beside them.
EncodedColumn encode_column(const std::vector<int64_t>& values, const std::vector<uint32_t>& rows) {
  EncodedColumn column{kUnsigned, 0};
  for (const int64_t value : values) {
    if (value < 0) column.encoding = kSigned;
    if (column.factor != 1) column.factor = std::gcd(column.factor, value);
  }
  column.factor = std::max<int64_t>(column.factor, 1);
  for (const uint32_t row : rows) {
    const int64_t reduced = values[row] / column.factor;
    append_varint(column.bytes, column.encoding == kSigned ? zigzag(reduced) : reduced);
  }
  return column;
}

// The bytes of the next block, unexpanded.
std::string_view take_block(Cursor& in) {
  const char* begin = in.position();
  skip_block(in);
  return {begin, in.position()};
}

}  // namespace

std::string encode_vector(const Profile& profile) {
  const std::vector<uint32_t> rows = sorted_rows(profile);
  std::string out;
  append_groups_and_nodes(out, profile, rows);
  append_varint(out, profile.columns.size());
  std::vector<std::string> earlier;
  for (const Column& source : profile.columns) {
    EncodedColumn column = std::visit([&](const auto& values) { return encode_column(values, rows); }, source.values);
    const size_t first_equal = std::find(earlier.begin(), earlier.end(), column.bytes) - earlier.begin();
    append_varint(out, column.encoding);
    append_varint(out, column.factor);
    append_varint(out, first_equal);
    if (first_equal == earlier.size()) append_block(out, column.bytes);
    earlier.push_back(std::move(column.bytes));
  }
  return out;
}

Status VectorReader::open(std::string_view bytes, uint32_t node_count) {
  Cursor in(bytes);
  size_t sample_count = 0;
  if (!read_groups(read_block(in, buffer_), sample_count)) in.give_up();
  if (!read_nodes(read_block(in, buffer_), sample_count, node_count)) in.give_up();
  columns_.resize(in.count());
  for (size_t i = 0; i < columns_.size(); ++i) {
    columns_[i].encoding = in.varint_below(kEncodingCount);
    columns_[i].factor = in.varint();
    const size_t source = in.varint_below(i + 1);
    columns_[i].block = source == i ? take_block(in) : columns_[source].block;
  }
  if (in.failed() || !in.at_end()) return damaged("a profile");
  return {};
}

Result<const Values*> VectorReader::column(size_t index) {
  if (index >= columns_.size()) return damaged("a profile");
  const ColumnHeader& header = columns_[index];
  Cursor block(header.block);
  Cursor in(read_block(block, buffer_));
  if (header.encoding == kDoubles) {
    auto& values = std::get<std::vector<double>>(doubles_);
    values.resize(nodes_.size());
    for (double& value : values) value = read_double(in);
  } else {
    auto& values = std::get<std::vector<int64_t>>(integers_);
    values.resize(nodes_.size());
    for (int64_t& value : values) {
      const uint64_t reduced = header.encoding == kSigned ? in.signed_varint() : in.varint();
      value = static_cast<int64_t>(reduced * header.factor);
    }
  }
  if (block.failed() || in.failed() || !in.at_end()) return damaged("a profile");
  return header.encoding == kDoubles ? &doubles_ : &integers_;
}

bool VectorReader::read_groups(std::string_view bytes, size_t& sample_count) {
  groups_.clear();
  Cursor in(bytes);
  const auto text = [&] { return std::string(in.sized_bytes()); };
  while (!in.at_end()) {
    Group& group = groups_.emplace_back();
    group.size = in.varint_below(UINT32_MAX);
    sample_count += group.size;
    for (size_t count = in.count(); count > 0; --count) {
      group.labels.push_back({text(), text(), in.signed_varint(), text()});
    }
  }
  return !in.failed();
}

bool VectorReader::read_nodes(std::string_view bytes, size_t sample_count, uint32_t node_count) {
  if (sample_count > bytes.size()) return false;
  nodes_.resize(sample_count);
  Cursor in(bytes);
  auto out = nodes_.begin();
  for (const Group& group : groups_) {
    uint64_t node = 0;
    for (size_t i = 0; i < group.size; ++i) {
      node += in.varint_below(node_count - node);
      *out++ = static_cast<NodeId>(node);
    }
  }
  return !in.failed() && in.at_end();
}

}  // namespace ingle
