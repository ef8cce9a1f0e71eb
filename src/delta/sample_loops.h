// The passes of samples.h, as templates over a path's kernels:
//
//   Vector                            for sum_block()
//   join_septets(), split_septets()   as in PortableBits
//   bool decode_values(std::string_view packed, std::span<int64_t> values)
//       Decodes a list of exactly that many values.
//   template <int kShift> Frame* decode_frames(std::string_view packed, uint64_t highest, Frame* out)
//       Decodes ids that are all from 1 to `highest`, shifts them left by `kShift`, and returns the end of the
//       frames. It may write up to kBlockFrames further.
//
// A decoder may decline any list, with false or null. The general code then reads it, and reports any damage.
#pragma once

#include <algorithm>
#include <cstring>

#include "delta/samples.h"

namespace ingle::delta {

// A shortcut for the shape of nearly every sample in a Go heap: packed values, a packed stack and one label, each with
// a length of one byte. Returns false, having visited nothing, for any other.
template <class Visitor>
inline bool walk_heap_sample(std::string_view message, Visitor& visitor) {
  using namespace sample_field;
  const char* at = message.data();
  const auto* bytes = reinterpret_cast<const uint8_t*>(at);
  const size_t frames = 2 + size_t{bytes[1]};
  if (bytes[0] != kValues || frames >= message.size()) return false;
  const size_t label = frames + 2 + bytes[frames + 1];
  if (bytes[frames] != kFrames || label >= message.size()) return false;
  if (bytes[label] != kLabel || label + 2 + bytes[label + 1] != message.size()) return false;
  if ((bytes[1] | bytes[frames + 1] | bytes[label + 1]) >= 0x80) return false;
  const std::string_view bodies[] = {
      {at + 2, bytes[1]}, {at + frames + 2, bytes[frames + 1]}, {at + label + 2, bytes[label + 1]}};
  visitor.values(bodies[0]);
  visitor.frames(bodies[1]);
  visitor.label(bodies[2]);
  return true;
}

// Calls the member of `visitor` that suits each field, in file order.
template <class Kernels, class Visitor>
inline void walk_sample(std::string_view message, Damage& damage, Visitor& visitor) {
  using namespace sample_field;
  if (walk_heap_sample(message, visitor)) [[likely]] {
    return;
  }
  Fields fields(message, damage);
  do {
    // Go writes the values before the stack, and most other producers after it.
    if (fields.has(kValues)) visitor.values(fields.bytes());
    while (fields.has(kValue)) visitor.value(fields.template large_number<Kernels>());
    if (fields.has(kFrames)) visitor.frames(fields.bytes());
    while (fields.has(kFrame)) visitor.frame(fields.number());
    if (fields.has(kValues)) visitor.values(fields.bytes());
    while (fields.has(kLabel)) visitor.label(fields.bytes());
  } while (fields.more(kAll));
}

// Gathers the frames of a batch of samples, however they are split over fields. Decoding is full of branches, and
// what is done with the frames has none, so the processor gets through both much faster when they take turns.
template <class Kernels, int kShift>
class Batch {
 public:
  static constexpr size_t kBlocks = 64;

  Batch(const Samples& samples, Damage& damage)
      : ids_(samples.tables.location_ids()),
        damage_(damage),
        // A frame takes a byte of its sample at least. Padding takes the rest.
        begin_(samples.frames.reset(kBlocks * kBlockFrames + samples.layout.record_size_bound() + 2 * kBlockFrames)),
        end_(begin_) {}

  void add(uint64_t id) {
    const Frame frame = ids_.find(id);
    if (frame == 0) damage_.note("location {} is used, but not defined", id);
    *end_++ = frame << kShift;
  }

  void add_packed(std::string_view ids) {
    if (Frame* end = Kernels::template decode_frames<kShift>(ids, ids_.in_order(), end_)) [[likely]] {
      end_ = end;
    } else {
      for_each_packed<read_short_varint>(ids, damage_, [&](uint64_t id) { add(id); });
    }
  }

  // Fills up the last block.
  void pad() {
    const typename Kernels::Vector zeros = {};
    constexpr size_t kStep = sizeof zeros / sizeof(Frame);
#pragma GCC unroll 8
    for (size_t i = 0; i < kBlockFrames; i += kStep) std::memcpy(end_ + i, &zeros, sizeof zeros);
    end_ += (0 - size()) % kBlockFrames;
  }

  size_t blocks() const { return size() / kBlockFrames; }
  const Frame* block(size_t number) const { return begin_ + number * kBlockFrames; }

  // Until then, there is room for any sample.
  bool full() const { return blocks() >= kBlocks; }
  void clear() { end_ = begin_; }

 private:
  size_t size() const { return end_ - begin_; }

  const Ids& ids_;
  Damage& damage_;
  Frame* begin_;
  Frame* end_;
};

// A sample's key starts as the sum of its labels' keys, and then absorbs each block of its stack.
template <class Kernels>
class SampleReader {
  using KeyBatch = Batch<Kernels, kKeyWordShift>;

 public:
  SampleReader(const Samples& samples, Damage& damage) : samples_(samples), damage_(damage), batch_(samples, damage) {}

  void read(std::string_view message) {
    const size_t first_block = batch_.blocks();
    value_count_ = 0;
    labels_ = {};
    walk_sample<Kernels>(message, damage_, *this);
    if (value_count_ != columns_) damage_.note("a sample has {} values, not one for each sample type", value_count_);
    batch_.pad();
    *key_ = labels_;
    owners_[first_block] = key_++;
    values_ += columns_;
    if (batch_.full()) finish_keys();
  }

  void finish_keys() {
    const WideKey* location_keys = samples_.tables.location_keys();
    Key* owner = nullptr;
    for (size_t block = 0; block < batch_.blocks(); ++block) {
      WideKey sum;
      sum_block<typename Kernels::Vector>(batch_.block(block), location_keys, sum);
      owner = std::max(owner, owners_[std::min(block, KeyBatch::kBlocks - 1)]);
      *owner = absorb_sum(*owner, sum);
    }
    batch_.clear();
  }

  void frame(uint64_t id) { batch_.add(id); }
  void frames(std::string_view ids) { batch_.add_packed(ids); }
  void label(std::string_view label) { labels_ = labels_ + samples_.labels.read(label, samples_.strings, damage_).key; }
  void values(std::string_view packed) {
    if (value_count_ == 0 && decode_values(packed)) {
      value_count_ = columns_;
      return;
    }
    for_each_packed<read_any_varint<Kernels>>(packed, damage_, [&](uint64_t number) { value(number); });
  }
  void value(uint64_t number) {
    if (value_count_ < columns_) values_[value_count_] = static_cast<int64_t>(number);
    ++value_count_;
  }

 private:
  // With the count of a heap's columns known, the decoder has no loop.
  bool decode_values(std::string_view packed) {
    if (columns_ == 4) return Kernels::decode_values(packed, {values_, 4});
    return Kernels::decode_values(packed, {values_, columns_});
  }

  const Samples& samples_;
  Damage& damage_;
  KeyBatch batch_;
  const size_t columns_ = samples_.rows.columns();
  Key* key_ = samples_.rows.keys();
  int64_t* values_ = samples_.rows.values(0);
  size_t value_count_ = 0;
  Key labels_ = {};
  // The key of the sample that starts at each block. Other entries are left from earlier samples, and so are lower
  // than the key of the sample that their block continues.
  Key** owners_ = samples_.owners.reset_to_zero(KeyBatch::kBlocks);
};

template <class Kernels>
inline Status read_samples(const Samples& samples) {
  Damage damage;
  SampleReader<Kernels> reader(samples, damage);
  for (const Record& record : samples.layout.samples()) {
    reader.read(samples.layout.body(record));
    if (damage.found()) return damage.at(record.start);
  }
  reader.finish_keys();
  return {};
}

// Writes a field whose body `fill(out)` writes. One byte is left for the length, and widened if it is not enough.
template <class Fill>
inline char* write_sized(char* out, Tag tag, Fill fill) {
  *out = static_cast<char>(tag);
  char* end = fill(out + 2);
  const auto size = static_cast<size_t>(end - (out + 2));
  if (size >= 0x80) [[unlikely]] {
    std::memmove(out + 1 + varint_size(size), out + 2, size);
  }
  return write_varint(out + 1, size) + size;
}

// Copies the stack and labels of samples that have been checked. Ids and string indexes stay as they are.
template <class Kernels>
class SampleCopier {
 public:
  SampleCopier(const Samples& samples, bool* used_locations, Damage& damage)
      : samples_(samples), damage_(damage), batch_(samples, damage), used_locations_(used_locations) {}

  char* copy(std::string_view message, char* out) {
    out_ = out;
    walk_sample<Kernels>(message, damage_, *this);
    if (batch_.full()) mark_locations();
    return out_;
  }

  void mark_locations() {
    batch_.pad();
    for (size_t number = 0; number < batch_.blocks(); ++number) {
      const Frame* block = batch_.block(number);
#pragma GCC unroll 32
      for (size_t i = 0; i < kBlockFrames; ++i) used_locations_[block[i]] = true;
    }
    batch_.clear();
  }

  void frame(uint64_t id) {
    batch_.add(id);
    *out_ = sample_field::kFrame;
    out_ = write_varint(out_ + 1, id);
  }
  void frames(std::string_view ids) {
    batch_.add_packed(ids);
    copy_field(sample_field::kFrames, ids);
  }
  void label(std::string_view message) {
    const Labels::Label& label = samples_.labels.read(message, samples_.strings, damage_);
    samples_.strings.keep(label.name);
    samples_.strings.keep(label.text);
    samples_.strings.keep(label.unit);
    copy_field(sample_field::kLabel, message);
  }
  void values(std::string_view /*packed*/) {}
  void value(uint64_t /*number*/) {}

 private:
  void copy_field(Tag tag, std::string_view bytes) {
    *out_ = static_cast<char>(tag);
    out_ = copy_with_slack(write_varint(out_ + 1, bytes.size()), bytes);
  }

  const Samples& samples_;
  Damage& damage_;
  Batch<Kernels, 0> batch_;
  bool* used_locations_;
  char* out_ = nullptr;
};

// Changed rows are scattered, so the processor cannot guess them. A sample's bytes are asked for once its record is in.
[[gnu::always_inline]] inline void prefetch_rows(const Samples& samples, std::span<const uint32_t> coming) {
  if (coming.size() <= kPrefetchDistance) return;
  const std::span<const Record> records = samples.layout.samples();
  __builtin_prefetch(&records[coming[kPrefetchDistance]]);
  __builtin_prefetch(samples.rows.values(coming[kPrefetchDistance]));
  const std::string_view message = samples.layout.body(records[coming[kPrefetchDistance / 2]]);
  __builtin_prefetch(message.data());
  __builtin_prefetch(message.data() + message.size());
}

template <class Kernels>
inline char* write_samples(const Samples& samples, std::span<const uint32_t> rows, bool* used_locations, char* out) {
  Damage none;
  SampleCopier<Kernels> copier(samples, used_locations, none);
  const std::span<const Record> records = samples.layout.samples();
  for (size_t i = 0; i < rows.size(); ++i) {
    prefetch_rows(samples, rows.subspan(i));
    const uint32_t row = rows[i];
    const std::string_view message = samples.layout.body(records[row]);
    const std::span<const int64_t> values(samples.rows.values(row), samples.rows.columns());
    out = write_sized(out, profile_field::kSample, [&](char* body) {
      return write_sized(copier.copy(message, body), sample_field::kValues, [&](char* at) {
        for (const int64_t value : values) at = write_any_varint<Kernels>(at, static_cast<uint64_t>(value));
        return at;
      });
    });
  }
  copier.mark_locations();
  return out;
}

}  // namespace ingle::delta
