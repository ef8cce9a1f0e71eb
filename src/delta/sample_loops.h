// The passes of samples.h, as templates over a path's kernels:
//
//   using Vector = ...;  // For absorb_block().
//   join_septets() and split_septets(), as in PortableBits.
//   // Decodes packed ids that are all from 1 to `highest`, and returns the end of the frames. It may write up to
//   // kBlockFrames further. It may also decline any list by returning null, which leaves it to the general code.
//   static Frame* decode_frames(std::string_view packed, uint64_t highest, Frame* out);
#pragma once

#include <cstring>

#include "delta/samples.h"

namespace ingle::delta {

// Calls the member of `visitor` that suits each field, in file order.
template <class Kernels, class Visitor>
inline void walk_sample(std::string_view message, Damage& damage, Visitor& visitor) {
  using namespace sample_field;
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

// Gathers the frames of one sample, however they are split over fields.
template <class Kernels>
class Stack {
 public:
  Stack(const Samples& samples, std::string_view message, Damage& damage)
      : ids_(samples.tables.location_ids()),
        damage_(damage),
        begin_(samples.stack.reset(message.size() + kBlockFrames)),
        end_(begin_) {}

  void add(uint64_t id) {
    const Frame frame = ids_.find(id);
    if (frame == 0) damage_.note("location {} is used, but not defined", id);
    *end_++ = frame;
  }

  void add_packed(std::string_view ids) {
    if (Frame* end = Kernels::decode_frames(ids, ids_.in_order(), end_)) [[likely]] {
      end_ = end;
    } else {
      for_each_packed<read_short_varint>(ids, damage_, [&](uint64_t id) { add(id); });
    }
  }

  // Calls `visit` with each block of `kFrames` frames, the last one padded. An empty stack has one block too.
  template <size_t kFrames, class Visit>
  void for_each_block(Visit visit) {
    static_assert(kFrames <= kBlockFrames);
#pragma GCC unroll 4
    for (size_t i = 0; i < kFrames; i += 8) std::memset(end_ + i, 0, 8 * sizeof(Frame));
    const Frame* block = begin_;
    do {
      visit(block);
      block += kFrames;
    } while (block < end_);
  }

 private:
  const Ids& ids_;
  Damage& damage_;
  Frame* begin_;
  Frame* end_;
};

template <class Kernels>
class SampleReader {
 public:
  SampleReader(const Samples& samples, std::string_view message, int64_t* values, Damage& damage)
      : samples_(samples), damage_(damage), stack_(samples, message, damage), values_(values) {
    walk_sample<Kernels>(message, damage, *this);
    if (value_count_ != columns_) damage.note("a sample has {} values, not one for each sample type", value_count_);
  }

  Key key() {
    Key key = labels_;
    stack_.template for_each_block<kBlockFrames>([&](const Frame* block) {
      key = absorb_block<typename Kernels::Vector>(key, block, samples_.tables.location_keys());
    });
    return key;
  }

  void frame(uint64_t id) { stack_.add(id); }
  void frames(std::string_view ids) { stack_.add_packed(ids); }
  void label(std::string_view label) { labels_ = labels_ + samples_.labels.read(label, samples_.strings, damage_).key; }
  void values(std::string_view packed) {
    for_each_packed<read_any_varint<Kernels>>(packed, damage_, [&](uint64_t number) { value(number); });
  }
  void value(uint64_t number) {
    if (value_count_ < columns_) values_[value_count_] = static_cast<int64_t>(number);
    ++value_count_;
  }

 private:
  const Samples& samples_;
  Damage& damage_;
  Stack<Kernels> stack_;
  int64_t* values_;
  size_t columns_ = samples_.rows.columns();
  size_t value_count_ = 0;
  Key labels_ = {};
};

template <class Kernels>
inline Status read_samples(const Samples& samples) {
  Key* key = samples.rows.keys();
  int64_t* values = samples.rows.values(0);
  Damage damage;
  for (const Record& record : samples.layout.samples()) {
    *key++ = SampleReader<Kernels>(samples, samples.layout.body(record), values, damage).key();
    if (damage.found()) return damage.at(record.start);
    values += samples.rows.columns();
  }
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

// Copies the stack and labels of a sample that has been checked. Ids and string indexes stay as they are.
template <class Kernels>
class SampleCopier {
 public:
  SampleCopier(const Samples& samples, std::string_view message, char* out, Damage& damage)
      : samples_(samples), damage_(damage), stack_(samples, message, damage), out_(out) {
    walk_sample<Kernels>(message, damage, *this);
  }

  char* finish(bool* used_locations) {
    constexpr size_t kFrames = 16;
    stack_.template for_each_block<kFrames>([&](const Frame* block) {
#pragma GCC unroll 16
      for (size_t i = 0; i < kFrames; ++i) used_locations[block[i]] = true;
    });
    return out_;
  }

  void frame(uint64_t id) {
    stack_.add(id);
    *out_ = sample_field::kFrame;
    out_ = write_varint(out_ + 1, id);
  }
  void frames(std::string_view ids) {
    stack_.add_packed(ids);
    copy(sample_field::kFrames, ids);
  }
  void label(std::string_view message) {
    const Labels::Label& label = samples_.labels.read(message, samples_.strings, damage_);
    samples_.strings.keep(label.name);
    samples_.strings.keep(label.text);
    samples_.strings.keep(label.unit);
    copy(sample_field::kLabel, message);
  }
  void values(std::string_view /*packed*/) {}
  void value(uint64_t /*number*/) {}

 private:
  void copy(Tag tag, std::string_view bytes) {
    *out_ = static_cast<char>(tag);
    out_ = copy_with_slack(write_varint(out_ + 1, bytes.size()), bytes);
  }

  const Samples& samples_;
  Damage& damage_;
  Stack<Kernels> stack_;
  char* out_;
};

template <class Kernels>
inline char* write_samples(const Samples& samples, std::span<const uint32_t> rows, bool* used_locations, char* out) {
  Damage none;
  for (const uint32_t row : rows) {
    const std::string_view message = samples.layout.body(samples.layout.samples()[row]);
    const std::span<const int64_t> values(samples.rows.values(row), samples.rows.columns());
    out = write_sized(out, profile_field::kSample, [&](char* body) {
      body = SampleCopier<Kernels>(samples, message, body, none).finish(used_locations);
      return write_sized(body, sample_field::kValues, [&](char* at) {
        for (const int64_t value : values) at = write_any_varint<Kernels>(at, static_cast<uint64_t>(value));
        return at;
      });
    });
  }
  return out;
}

}  // namespace ingle::delta
