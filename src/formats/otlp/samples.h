// The samples of a profile in either layout, and finding out which that is.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "formats/otlp/fields.h"
#include "formats/otlp/message.h"

namespace ingle::otlp {

// No index has been checked.
struct SampleFields {
  uint64_t stack = 0;
  uint64_t link = 0;
  std::vector<uint64_t> attributes;
  int64_t sum = 0;  // Of the values.
  bool overflows = false;
  size_t values = 0;
  size_t timestamps = 0;

  // False if it is damaged, or cannot be in that layout.
  bool read(std::string_view record, Layout layout) {
    return layout == Layout::kValuesFirst ? read<2, 3, 4>(record) : read<4, 2, 3>(record);
  }

  // A sample has values, or time stamps, or one value for each time stamp.
  bool is_well_formed() const { return values == 0 ? timestamps > 0 : timestamps == 0 || timestamps == values; }

 private:
  template <uint8_t kValues, uint8_t kAttributes, uint8_t kLink>
  bool read(std::string_view record) {
    stack = link = values = timestamps = 0;
    sum = 0;
    overflows = false;
    attributes.clear();
    const auto add_attribute = [&](uint64_t index) { attributes.push_back(index); };
    const auto add_value = [&](uint64_t value) {
      overflows |= __builtin_add_overflow(sum, static_cast<int64_t>(value), &sum);
      ++values;
    };
    bool has_link = false;  // A second one is the other layout's list, unpacked.
    Fields in(record);
    stack = in.number(1);
    while (in.more()) {
      in.take_numbers(kAttributes, add_attribute) || in.take_numbers(kValues, add_value) ||
          (!has_link && (has_link = in.take_number(kLink, link))) || take_timestamps(in) || in.take_number(1, stack) ||
          in.skip(5);
    }
    return in.finished();
  }

  bool take_timestamps(Fields& in) {
    if (std::string_view packed; in.take_bytes(5, packed)) {
      timestamps += packed.size() / 8;
      if (packed.size() % 8 != 0) in.give_up();
      return true;
    }
    uint64_t time = 0;
    if (!in.take_fixed64(5, time)) return false;
    ++timestamps;
    return true;
  }
};

// Calls `visit(sample)` with the bytes of each, until that returns false. Returns false if it did.
template <class Visit>
bool for_each_sample(const Record& record, Visit visit) {
  for (Fields in(record.bytes); in.more();) {
    if (!in.take(2, WireType::kBytes)) {
      in.skip(0);
    } else if (!visit(in.bytes())) {
      return false;
    }
  }
  return true;
}

// Fails rather than guess. `hint` is the layout that fields outside the samples point to, if any.
Result<Layout> find_layout(const Message& message, std::optional<Layout> hint);

}  // namespace ingle::otlp
