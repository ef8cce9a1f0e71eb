#include "delta/history.h"

#include <algorithm>

#include "delta/delta.h"

namespace ingle::delta {
namespace {

constexpr size_t kKeyWords = History::kKeyWords;

Key key_of(const uint64_t* entry) { return {entry[0], entry[1]}; }

// A total cannot be below zero, so one that is counts as zero.
uint64_t as_total(int64_t value) { return static_cast<uint64_t>(std::max<int64_t>(value, 0)); }

size_t most_gone(size_t samples) { return samples * kRestartGonePercent / 100; }

// Returns a new list if `list` is too small for `size` items, or far too large. Otherwise returns one with no room.
template <class T>
std::vector<T> replacement(const std::vector<T>& list, size_t size) {
  constexpr size_t kSpare = 64;
  std::vector<T> fitting;
  if (size > list.capacity() || list.capacity() > 2 * size + kSpare) fitting.reserve(size + size / 5 + kSpare / 2);
  return fitting;
}

}  // namespace

size_t History::spare_rows() const { return most_gone(samples) + 1 + absences.size(); }

void Subtraction::start(Rows& rows, std::span<const uint32_t> cumulative_columns) {
  rows_ = &rows;
  cumulative_ = cumulative_columns;
  zeros_.reset_to_zero(entry_words());
  forget_matches();
}

void Subtraction::forget_matches() {
  history_ = nullptr;
  clamped_values_ = 0;
  std::fill_n(floors_.reset(rows_->capacity()), rows_->capacity(), zeros_.data());
}

bool Subtraction::match(const History& history) {
  history_ = &history;
  falls_.reset_to_zero(cumulative_.size());
  if (!match_samples() || fell_too_far()) {
    forget_matches();
    return false;
  }
  match_peaks();
  return true;
}

// Returns false as soon as too many samples are gone.
bool Subtraction::match_samples() {
  Rows& rows = *rows_;
  const std::span<const uint32_t> cumulative = cumulative_;
  const size_t samples = history_->samples;
  const size_t words = entry_words();
  const uint64_t* entry = history_->words.data();
  size_t gone = 0;
  uint32_t row = Rows::kNone;
  for (size_t i = 0; i < samples; ++i, entry += words) {
    // Go keeps a heap's samples in their order, so the row after the last match is nearly always the next one.
    if (++row >= rows.size() || rows.keys()[row] != key_of(entry)) row = rows.find(key_of(entry));
    if (row == Rows::kNone) row = rows.add_absent(key_of(entry));
    const uint64_t* before = floors_[row] = entry + kKeyWords;
    const int64_t* values = rows.values(row);
    bool fell = false;
    for (size_t c = 0; c < cumulative.size(); ++c) fell |= values[cumulative[c]] < static_cast<int64_t>(before[c]);
    if (fell && note_fall(before, values) && ++gone > most_gone(samples)) return false;
  }
  return true;
}

// Returns true if nothing is left of the sample.
bool Subtraction::note_fall(const uint64_t* before, const int64_t* values) {
  bool gone = true;
  for (size_t c = 0; c < cumulative_.size(); ++c) {
    const int64_t value = values[cumulative_[c]];
    gone &= value <= 0;
    if (as_total(value) >= before[c]) continue;
    falls_[c] += before[c] - as_total(value);
    if (value >= 0) ++clamped_values_;  // subtract() counts the negative ones.
  }
  return gone;
}

bool Subtraction::fell_too_far() const {
  for (size_t c = 0; c < cumulative_.size(); ++c) {
    if (falls_[c] == 0) continue;
    Uint128 total = 0;
    for (size_t i = 0; i < history_->samples; ++i) total += history_->words[i * entry_words() + kKeyWords + c];
    if (falls_[c] * 100 > total * kRestartFallPercent) return true;
  }
  return false;
}

void Subtraction::match_peaks() {
  for (size_t i = 0; i < history_->absences.size(); ++i) {
    const uint64_t* entry = history_->words.data() + (history_->samples + i) * entry_words();
    uint32_t row = rows_->find(key_of(entry));
    if (row == Rows::kNone) row = rows_->add_absent(key_of(entry));
    floors_[row] = entry + kKeyWords;
  }
}

void Subtraction::subtract() {
  next_peaks_.clear();
  next_absences_.clear();
  // With the counts known, the loops over columns unroll. These are the shapes of Go's heap and contention profiles.
  if (rows_->columns() == 4 && cumulative_.size() == 2) return subtract_rows<4, 2>();
  if (rows_->columns() == 2 && cumulative_.size() == 2) return subtract_rows<2, 2>();
  subtract_rows<std::dynamic_extent, std::dynamic_extent>();
}

// Whether a row changed is as good as random, so every row is written to both lists, and kept by advancing the end.
template <size_t kColumns, size_t kCumulative>
void Subtraction::subtract_rows() {
  const std::span<const uint32_t, kCumulative> cumulative(cumulative_.data(), cumulative_.size());
  const size_t cumulative_count = cumulative.size();
  const size_t words = kKeyWords + cumulative_count;
  const size_t row_count = rows_->size();
  const Key* keys = rows_->keys();
  std::span<int64_t, kColumns> values(rows_->values(0), rows_->columns());
  uint64_t* entry = next_samples_.reset(row_count * words);
  uint32_t* changed = changed_.reset(row_count);
  uint64_t negative = 0;
  for (size_t row = 0; row < row_count; ++row) {
    const uint64_t* floor = floors_[row];
    uint64_t any_total = 0;
    bool below = false;
#pragma GCC unroll 2
    for (size_t c = 0; c < cumulative_count; ++c) {
      int64_t& value = values[cumulative[c]];
      negative += value < 0 ? 1 : 0;
      const uint64_t total = entry[kKeyWords + c] = as_total(value);
      const auto growth = static_cast<int64_t>(total - floor[c]);
      any_total |= total;
      below |= growth < 0;
      value = std::max<int64_t>(growth, 0);
    }
    entry[0] = keys[row].low;
    entry[1] = keys[row].high;
    if (below) [[unlikely]] {
      remember_peak(row, entry, any_total == 0);
    }
    entry += any_total != 0 ? words : 0;

    int64_t any_value = 0;
#pragma GCC unroll 4
    for (const int64_t value : values) any_value |= value;
    *changed = static_cast<uint32_t>(row);
    changed += any_value != 0 ? 1 : 0;
    values = std::span<int64_t, kColumns>(values.data() + values.size(), values.size());
  }
  next_sample_count_ = (entry - next_samples_.data()) / words;
  changed_count_ = changed - changed_.data();
  clamped_values_ += negative;
}

void Subtraction::remember_peak(size_t row, const uint64_t* current, bool absent) {
  const uint64_t* floor = floors_[row];
  const size_t matched = (floor - history_->words.data()) / entry_words();
  const unsigned earlier = matched < history_->samples ? 0 : history_->absences[matched - history_->samples];
  const unsigned absences = absent ? earlier + 1 : 0;
  if (absences > kRememberedProfiles) return;
  next_absences_.push_back(static_cast<uint8_t>(absences));
  next_peaks_.insert(next_peaks_.end(), current, current + kKeyWords);
  for (size_t c = 0; c < cumulative_.size(); ++c) next_peaks_.push_back(std::max(floor[c], current[kKeyWords + c]));
}

void Subtraction::save(History& history) const {
  const size_t sample_words = next_sample_count_ * entry_words();
  std::vector<uint64_t> words = replacement(history.words, sample_words + next_peaks_.size());
  std::vector<uint8_t> absences = replacement(history.absences, next_absences_.size());
  if (words.capacity() != 0) history.words.swap(words);
  if (absences.capacity() != 0) history.absences.swap(absences);
  history.words.assign(next_samples_.data(), next_samples_.data() + sample_words);
  history.words.insert(history.words.end(), next_peaks_.begin(), next_peaks_.end());
  history.samples = next_sample_count_;
  history.absences.assign(next_absences_.begin(), next_absences_.end());
}

size_t Subtraction::bytes() const {
  return floors_.bytes() + zeros_.bytes() + falls_.bytes() + changed_.bytes() + next_samples_.bytes() +
         bytes_of(next_peaks_) + bytes_of(next_absences_);
}

}  // namespace ingle::delta
