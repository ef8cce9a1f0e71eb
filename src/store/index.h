// What a part of the store holds: its processes, series, spans and roll-ups. A query plans from indexes alone.
#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/id_index.h"
#include "store/digest.h"

namespace ingle {

// Where some bytes lie in a pack. In the head, `offset` is the id of a row.
struct Piece {
  uint64_t offset = 0;
  uint64_t size = 0;
};

// Some profiles of one series that start in the same hour.
struct Span {
  uint32_t series = 0;
  Piece listing;  // All but their vectors.
  Piece vectors;
};

// The sum of some spans, as a vector over the function tree. They have the same name and types, and gauges are
// weighted.
struct Rollup {
  std::vector<uint32_t> spans;  // Ascending.
  Piece vector;
};

// The values of the labels on the samples of a pack, by name. Those with too many have an empty list.
using SampleValues = std::map<std::string, std::set<std::string>, std::less<>>;

// The labels of processes, with each distinct name and value kept once.
class ProcessTable {
 public:
  struct Label {
    std::string name;
    std::string value;
  };

  size_t size() const { return hashes_.size(); }
  const std::vector<Label>& all_labels() const { return labels_; }

  // Indexes into all_labels(), by name.
  std::span<const uint32_t> label_ids(uint32_t process) const {
    return std::span(label_ids_).subspan(bounds_[process], bounds_[process + 1] - bounds_[process]);
  }
  Labels labels(uint32_t process) const;
  // Empty if it has no such label.
  std::string_view value(uint32_t process, std::string_view name) const;

  // Tells processes apart across parts and releases.
  uint64_t hash(uint32_t process) const { return hashes_[process]; }
  static uint64_t hash_of(const Labels& labels);

  // Only for a table that was not read from bytes.
  uint32_t intern(const Labels& labels);

  void append_to(std::string& out) const;
  void read(Cursor& in);
  uint64_t memory_bytes() const;

 private:
  std::vector<Label> labels_;
  std::vector<uint32_t> label_ids_;
  std::vector<uint32_t> bounds_ = {0};
  std::vector<uint64_t> hashes_;
  IdIndex label_index_;
  IdIndex process_index_;
};

struct Index {
  struct SeriesEntry {
    uint32_t process = 0;
    uint32_t shape = 0;
  };

  std::vector<Shape> shapes;
  ProcessTable processes;
  std::vector<SeriesEntry> series;
  std::vector<Span> spans;                  // In a pack, by series and then by start.
  Digests digests;                          // One for each span.
  std::vector<Rollup> rollups;              // Each comes before those that it holds.
  SampleValues sample_values;               // Of a pack only.
  std::vector<std::string> rolled_up_keys;  // The sample labels that the roll-ups keep.

  const Shape& shape_of(uint32_t span) const { return shapes[series[spans[span].series].shape]; }
  uint32_t process_of(uint32_t span) const { return series[spans[span].series].process; }
  Nanos hour_of(uint32_t span) const { return round_down(digests[span].first_start, kHour); }

  // Adds an entry, which must be new.
  uint32_t add_series(const Labels& labels, const Shape& shape);

  uint64_t memory_bytes() const;
};

std::string encode_index(const Index& index);
Result<Index> decode_index(std::string_view bytes);

}  // namespace ingle
