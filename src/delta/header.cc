#include "delta/header.h"

#include <algorithm>

namespace ingle::delta {

int64_t time_between(Times previous, Times current) {
  if (previous.stamp > 0 && current.stamp > previous.stamp) return current.stamp - previous.stamp;
  // Some producers keep one start time, or none, and let the duration grow.
  const bool grew = current.stamp == previous.stamp && previous.duration >= 0 && current.duration > previous.duration;
  return grew ? current.duration - previous.duration : 0;
}

class Header::Reader {
 public:
  Reader(Header& header, const Layout& layout, Strings& strings, std::span<const SampleType> cumulative_types)
      : header_(header), layout_(layout), strings_(strings), cumulative_types_(cumulative_types) {}

  Status read() {
    header_.period_type_key_ = key_of({});
    for (const Record& record : layout_.others()) {
      Fields fields(layout_.whole(record), damage_);
      if (fields.more(profile_field::kAll)) {
        if (!fields.has(profile_field::kDuration)) header_.carried_.push_back(record);
        read_field(fields);
      }
      if (damage_.found()) return damage_.at(record.start);
    }
    return {};
  }

 private:
  struct ValueType {
    Text type = 0;
    Text unit = 0;
  };

  void read_field(Fields& field) {
    using namespace profile_field;
    if (field.has(kSampleType)) {
      add_column(read_value_type(field.bytes()));
    } else if (field.has(kPeriodType)) {
      header_.period_type_key_ = key_of(read_value_type(field.bytes()));
    } else if (field.has(kPeriod)) {
      header_.period_ = field.large_number();
    } else if (field.has(kTime)) {
      // Two files appended to each other decode as one message; the second time stamp gives them away.
      if (header_.times_.stamp != 0) damage_.note("a second profile is appended to the first");
      header_.times_.stamp = static_cast<int64_t>(field.large_number());
    } else if (field.has(kDuration)) {
      header_.times_.duration = static_cast<int64_t>(field.large_number());
    } else if (field.has(kComments)) {
      for_each_packed<read_short_varint>(field.bytes(), damage_, [&](uint64_t index) { keep(index); });
    } else {
      keep(field.number());  // Each of the remaining fields is one string.
    }
  }

  ValueType read_value_type(std::string_view message) {
    using namespace value_type_field;
    ValueType value_type;
    Fields fields(message, damage_);
    do {
      if (fields.has(kType)) value_type.type = keep(fields.number());
      if (fields.has(kUnit)) value_type.unit = keep(fields.number());
    } while (fields.more(kAll));
    return value_type;
  }

  void add_column(ValueType column) {
    const bool cumulative = std::any_of(cumulative_types_.begin(), cumulative_types_.end(), [&](const SampleType& it) {
      return it.type == text(column.type) && it.unit == text(column.unit);
    });
    if (cumulative) header_.cumulative_columns_.push_back(static_cast<uint32_t>(header_.columns_));
    header_.types_key_ = absorb(header_.types_key_, key_of(column));
    ++header_.columns_;
  }

  Key key_of(ValueType type) const { return absorb(absorb({}, strings_.key(type.type)), strings_.key(type.unit)); }
  Text keep(uint64_t index) { return strings_.keep(strings_.check(index, damage_)); }
  std::string_view text(Text index) const { return layout_.body(layout_.strings()[index]); }

  Header& header_;
  const Layout& layout_;
  Strings& strings_;
  std::span<const SampleType> cumulative_types_;
  Damage damage_;
};

Status Header::read(const Layout& layout, Strings& strings, std::span<const SampleType> cumulative_types) {
  columns_ = 0;
  cumulative_columns_.clear();
  times_ = {};
  types_key_ = {};
  period_ = 0;
  carried_.clear();
  INGLE_TRY(Reader(*this, layout, strings, cumulative_types).read());
  if (columns_ == 0) return broken(layout.input_size(), "the profile ends without a sample type");
  return {};
}

}  // namespace ingle::delta
