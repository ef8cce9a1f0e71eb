// The first pass over a profile: where each top-level field lies. Fields come in any order, and refer to later ones.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "base/result.h"
#include "delta/buffer.h"
#include "delta/schema.h"

namespace ingle::delta {

// One top-level field, as positions in the input.
struct Record {
  uint32_t start;
  uint32_t body;
  uint32_t end;
};

class Layout {
 public:
  // `input` must outlive every later call, up to the next scan().
  Status scan(std::string_view input);

  std::span<const Record> samples() const { return lists_[profile_field::kSample / 8].items(); }
  std::span<const Record> mappings() const { return lists_[profile_field::kMapping / 8].items(); }
  std::span<const Record> locations() const { return lists_[profile_field::kLocation / 8].items(); }
  std::span<const Record> functions() const { return lists_[profile_field::kFunction / 8].items(); }
  std::span<const Record> strings() const { return lists_[profile_field::kString / 8].items(); }
  std::span<const Record> others() const { return lists_[kOthers].items(); }

  // Both are followed by kSlack readable bytes: the last few records are served from a padded copy.
  std::string_view whole(Record record) const { return {address(record.start), record.end - record.start}; }
  std::string_view body(Record record) const { return {address(record.body), record.end - record.body}; }

  size_t input_size() const { return input_.size(); }
  // No body is longer than this.
  size_t record_size_bound() const { return record_size_bound_; }
  size_t bytes() const;

 private:
  static constexpr size_t kOthers = 0;

  size_t scan_usual_fields(size_t at);
  void copy_tail();

  const char* address(uint32_t position) const {
    return position < tail_start_ ? input_.data() + position : tail_.data() + (position - tail_start_);
  }

  std::string_view input_;
  std::array<List<Record>, 7> lists_;  // By field number.
  Buffer<char> tail_;
  size_t tail_start_ = 0;
  size_t record_size_bound_ = 0;
};

}  // namespace ingle::delta
