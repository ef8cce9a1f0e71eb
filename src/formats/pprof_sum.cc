#include "formats/pprof_sum.h"

#include <xxhash.h>

#include <algorithm>
#include <optional>

#include "formats/pprof_convert.h"

namespace ingle::pprof {
namespace {

// How many samples ahead memory is asked for.
constexpr size_t kLookAhead = 16;

Digest digest_of(const void* bytes, size_t size) {
  const XXH128_hash_t hash = XXH3_128bits(bytes, size);
  return {hash.low64, hash.high64};
}

Digest digest_of(std::initializer_list<Digest> parts) {
  return digest_of(parts.begin(), sizeof(Digest) * parts.size());
}

template <class A, class B>
Digest numbers(A a, B b) {
  return {static_cast<uint64_t>(a), static_cast<uint64_t>(b)};
}

template <class Item, class Hash>
std::vector<Digest> digest_each(const std::vector<Item>& items, Hash hash) {
  std::vector<Digest> digests(items.size());
  std::transform(items.begin(), items.end(), digests.begin(), hash);
  return digests;
}

// Room for the parts of one digest at a time.
class Parts {
 public:
  Digest* start(size_t count) {
    if (parts_.size() < count) parts_.resize(count);
    count_ = count;
    return parts_.data();
  }

  Digest digest() const { return digest_of(parts_.data(), sizeof(Digest) * count_); }

 private:
  std::vector<Digest> parts_;
  size_t count_ = 0;
};

std::vector<Digest> digest_locations(const Message& message, const std::vector<Digest>& strings) {
  const std::vector<Digest> mappings = digest_each(message.mappings, [&](const Mapping& m) {
    return digest_of({strings[m.file], strings[m.build_id], numbers(m.offset, m.limit - m.start),
                      numbers(m.has_functions, m.has_filenames), numbers(m.has_line_numbers, m.has_inline_frames)});
  });
  const std::vector<Digest> functions = digest_each(message.functions, [&](const Function& f) {
    return digest_of({strings[f.name], strings[f.system_name], strings[f.file], numbers(f.start_line, 0)});
  });
  Parts parts;
  return digest_each(message.locations, [&](const Location& location) {
    Digest* part = parts.start(2 + 2 * location.lines.size);
    *part++ = location.mapping == kNone ? Digest() : mappings[location.mapping];
    *part++ = numbers(offset_of(message, location), location.folded);
    for (const Line& line : message.lines_of(location)) {
      *part++ = functions[line.function];
      *part++ = numbers(line.line, line.column);
    }
    return parts.digest();
  });
}

// A hash table with its keys and values in the slots, so that a look-up waits for memory once, or if it was announced
// with prefetch(), not at all.
template <class Value>
class DigestTable {
 public:
  void prefetch(const Digest& key) const { __builtin_prefetch(&slots_[home(key)]); }

  // `make()` gives the value of a new key. It must not use this table.
  template <class Make>
  Value find_or_add(const Digest& key, Make make) {
    Slot& slot = slot_for(key);
    if (slot.value) return *slot.value;
    const Value value = make();
    slot = {key, value};
    if (++size_ > slots_.size() / 4 * 3) grow();
    return value;
  }

 private:
  struct Slot {
    Digest key;
    std::optional<Value> value;
  };

  size_t home(const Digest& key) const { return key.low & mask_; }

  Slot& slot_for(const Digest& key) {
    size_t at = home(key);
    while (slots_[at].value && slots_[at].key != key) at = (at + 1) & mask_;
    return slots_[at];
  }

  void grow() {
    std::vector<Slot> old(2 * slots_.size());
    old.swap(slots_);
    mask_ = slots_.size() - 1;
    for (const Slot& slot : old) {
      if (slot.value) slot_for(slot.key) = slot;
    }
  }

  size_t mask_ = 255;
  std::vector<Slot> slots_ = std::vector<Slot>(mask_ + 1);
  size_t size_ = 0;
};

// The profile's columns and metadata, without samples.
Profile header_of(const Message& message) {
  ProfileBuilder header;
  add_header(message, header.samples());
  return std::move(header).finish();
}

}  // namespace

DigestedMessage::DigestedMessage(Message parsed) : message(std::move(parsed)) {
  const std::vector<Digest> strings =
      digest_each(message.strings, [](std::string_view text) { return digest_of(text.data(), text.size()); });
  locations = digest_locations(message, strings);
  Parts parts;
  samples = digest_each(message.samples, [&](const Sample& sample) {
    Digest* part = parts.start(1 + sample.stack.size + 4 * sample.labels.size);
    *part++ = numbers(sample.stack.size, sample.labels.size);
    for (const Index location : message.stack_of(sample)) *part++ = locations[location];
    for (const Label& label : message.labels_of(sample)) {
      for (const Index text : {label.key, label.text, label.unit}) *part++ = strings[text];
      *part++ = numbers(label.number, 0);
    }
    return parts.digest();
  });
}

class Sum::State {
 public:
  Status add(const DigestedMessage& digested) {
    const Message& message = digested.message;
    const Profile header = header_of(message);
    if (has_other_units(header)) return out_.add(to_profile(message));
    INGLE_TRY(out_.add(header));
    const std::vector<uint32_t> rows = find_rows(digested);
    for (size_t column = 0; column < header.columns.size(); ++column) {
      add_values(message, column, rows, find_column(header.columns[column].type.name));
    }
    return {};
  }

  Profile finish() && { return std::move(out_).finish(); }

 private:
  size_t find_column(const std::string& name) {
    const std::vector<Column>& columns = out_.samples().columns();
    return std::find_if(columns.begin(), columns.end(), [&](const Column& c) { return c.type.name == name; }) -
           columns.begin();
  }

  bool has_other_units(const Profile& header) {
    const std::vector<Column>& known = out_.samples().columns();
    return std::any_of(header.columns.begin(), header.columns.end(), [&](const Column& column) {
      const size_t same = find_column(column.type.name);
      return same < known.size() && known[same].type.unit != column.type.unit;
    });
  }

  std::vector<uint32_t> find_rows(const DigestedMessage& in) {
    Converter converter(in.message, out_);
    std::vector<FrameRun> runs(in.locations.size());
    const auto run_of = [&](Index location) {
      FrameRun& run = runs[location];
      if (run.end != 0) return run;
      return run =
                 runs_.find_or_add(in.locations[location], [&] { return converter.append_frames(location, frames_); });
    };
    std::vector<uint32_t> rows(in.samples.size());
    for (size_t i = 0; i < rows.size(); ++i) {
      if (i + kLookAhead < rows.size()) rows_.prefetch(in.samples[i + kLookAhead]);
      rows[i] = rows_.find_or_add(in.samples[i], [&] {
        const Sample& sample = in.message.samples[i];
        const auto stack = in.message.stack_of(sample);
        for (const Index location : stack) runs_.prefetch(in.locations[location]);
        const NodeId node = converter.add_stack(stack, frames_, run_of);
        return static_cast<uint32_t>(out_.samples().row({node, converter.add_labels(in.message.labels_of(sample))}));
      });
    }
    return rows;
  }

  void add_values(const Message& message, size_t column, const std::vector<uint32_t>& rows, size_t target) {
    SampleBuilder& out = out_.samples();
    for (size_t i = 0; i < rows.size(); ++i) {
      const auto* sums = std::get_if<std::vector<int64_t>>(&out.columns()[target].values);
      const size_t later = rows[std::min(i + kLookAhead, rows.size() - 1)];
      if (sums != nullptr && later < sums->size()) __builtin_prefetch(&(*sums)[later]);
      out.add(rows[i], target, message.values_of(message.samples[i])[column]);
    }
  }

  ProfileBuilder out_;
  DigestTable<uint32_t> rows_;
  DigestTable<FrameRun> runs_;  // In frames_.
  std::vector<FrameId> frames_;
};

Sum::Sum() : state_(std::make_unique<State>()) {}
Sum::~Sum() = default;

Status Sum::add(const DigestedMessage& digested) { return state_->add(digested); }

Profile Sum::finish() && { return std::move(*state_).finish(); }

}  // namespace ingle::pprof
