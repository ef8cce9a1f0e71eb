// What a stream remembers of its samples, and the subtraction that uses it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "delta/buffer.h"
#include "delta/key.h"
#include "delta/rows.h"

namespace ingle::delta {

// A flat list of entries, each a key and one value for each cumulative column. It has no index, which keeps it small:
// its keys are looked up in the current profile's.
struct History {
  static constexpr size_t kKeyWords = 2;

  // First an entry for each non-zero sample of the last profile. Then one for each sample that is below its peak,
  // with that peak: only growth beyond it is new.
  std::vector<uint64_t> words;
  size_t samples = 0;
  // For each peak, how many profiles in a row have had nothing for its sample.
  std::vector<uint8_t> absences;

  // The most rows that Subtraction::match() adds.
  size_t spare_rows() const;
  size_t bytes() const { return bytes_of(words) + bytes_of(absences); }
};

// Turns rows of totals into rows of changes. Use: start(), then match() unless there is nothing to subtract, then
// subtract(), and save() once nothing else can fail.
class Subtraction {
 public:
  // The arguments must outlive the use.
  void start(Rows& rows, std::span<const uint32_t> cumulative_columns);

  // Pairs each row with its past. Returns false, and pairs none, if so much has fallen that the process restarted.
  bool match(const History& history);

  void subtract();

  // The rows that are not all zero after subtract(), in order. Each is a sample of the profile.
  std::span<const uint32_t> changed_rows() const { return {changed_.data(), changed_count_}; }
  uint64_t clamped_values() const { return clamped_values_; }

  // Leaves `history` as it was if it runs out of memory.
  void save(History& history) const;

  size_t bytes() const;

 private:
  size_t entry_words() const { return History::kKeyWords + cumulative_.size(); }
  void forget_matches();
  bool match_samples();
  bool note_fall(const uint64_t* before, const int64_t* values);
  bool fell_too_far() const;
  void match_peaks();
  void remember_peak(size_t row, const uint64_t* current, bool absent);

  template <size_t kColumns, size_t kCumulative>
  void subtract_rows();

  Rows* rows_ = nullptr;
  std::span<const uint32_t> cumulative_;
  const History* history_ = nullptr;

  Buffer<const uint64_t*> floors_;  // For each row, the values to subtract: in the history, or zeros_.
  Buffer<uint64_t> zeros_;
  Buffer<Uint128> falls_;  // For each cumulative column.
  uint64_t clamped_values_ = 0;

  Buffer<uint32_t> changed_;
  size_t changed_count_ = 0;

  Buffer<uint64_t> next_samples_;
  size_t next_sample_count_ = 0;
  std::vector<uint64_t> next_peaks_;
  std::vector<uint8_t> next_absences_;
};

}  // namespace ingle::delta
