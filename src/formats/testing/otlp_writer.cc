#include "formats/testing/otlp_writer.h"

#include <algorithm>

#include "base/protobuf.h"

namespace ingle::testing {
namespace {

using Numbers = std::vector<uint64_t>;

std::string tag(int field, WireType type) { return {static_cast<char>(field << 3 | static_cast<int>(type))}; }

std::string varint(uint64_t value) {
  std::string out;
  append_varint(out, value);
  return out;
}

std::string eight_bytes(uint64_t value) { return {reinterpret_cast<const char*>(&value), sizeof value}; }

std::string number(int field, uint64_t value) {
  return value == 0 ? "" : tag(field, WireType::kVarint) + varint(value);
}

std::string bytes(int field, std::string_view value) {
  return (tag(field, WireType::kBytes) + varint(value.size())).append(value);
}

// Entry 0 of each table is the empty one.
template <class Item>
uint64_t index_in(std::vector<Item>& table, const Item& item) {
  const size_t index = std::find(table.begin(), table.end(), item) - table.begin();
  if (index == table.size()) table.push_back(item);
  return index;
}

class Writer {
 public:
  Writer(const pprof::Message& message, const OtlpOptions& options) : in_(message), options_(options) {}

  std::string write() {
    std::string profiles;
    for (size_t column = 0; column < in_.sample_types.size(); ++column) profiles += bytes(2, profile(column));
    const std::string service = bytes(1, bytes(1, "service.name") + bytes(2, bytes(1, options_.service)));
    const std::string resource = bytes(1, options_.service.empty() ? "" : service);
    return bytes(1, resource + bytes(2, profiles)) + bytes(2, dictionary());
  }

 private:
  std::string list(int field, const Numbers& numbers, WireType type = WireType::kVarint) const {
    std::string out;
    for (const uint64_t value : numbers) {
      if (!options_.packed) out += tag(field, type);
      out += type == WireType::kVarint ? varint(value) : eight_bytes(value);
    }
    return options_.packed && !out.empty() ? bytes(field, out) : out;
  }

  static std::string value_type(const pprof::ValueType& type) { return number(1, type.type) + number(2, type.unit); }

  std::string profile(size_t column) {
    std::string out = bytes(1, value_type(in_.sample_types[column]));
    for (size_t row = 0; row < in_.samples.size(); ++row) out += bytes(2, sample(row, column));
    return out + tag(3, WireType::kFixed64) + eight_bytes(in_.time_nanos) + number(4, in_.duration_nanos) +
           bytes(5, value_type(in_.period_type)) + number(6, in_.period);
  }

  std::string sample(size_t row, size_t column) {
    Numbers attributes;
    uint64_t link = 0;
    for (const pprof::Label& label : in_.labels_of(in_.samples[row])) {
      if (in_.strings[label.key] == "span_id") {
        link = index_in(links_, bytes(2, in_.strings[label.text]));
        continue;
      }
      const std::string value = label.text != 0 ? bytes(1, in_.strings[label.text]) : number(3, label.number);
      attributes.push_back(index_in(attributes_, number(1, label.key) + bytes(2, value) + number(3, label.unit)));
    }
    const auto total = static_cast<uint64_t>(in_.values_of(in_.samples[row])[column]);
    Numbers values = {total};
    if (options_.shape == OtlpOptions::kValuesWithTimestamps && total > 2) values = {1, total - 1};
    Numbers times(options_.shape == OtlpOptions::kTotals ? 0 : values.size(), in_.time_nanos);
    if (options_.shape == OtlpOptions::kTimestamps) {
      values.clear();
      times.resize(total, in_.time_nanos);
    }
    const std::string middle = options_.release < 10 ? list(2, values) + list(3, attributes) + number(4, link)
                                                     : list(2, attributes) + number(3, link) + list(4, values);
    return number(1, row + 1) + middle + list(5, times, WireType::kFixed64);
  }

  std::string dictionary() {
    std::string out = bytes(1, "") + bytes(2, "") + bytes(3, "") + bytes(7, "");
    for (const pprof::Mapping& m : in_.mappings) {
      const std::string id = number(1, in_.strings.size()) + bytes(2, bytes(1, in_.strings[m.build_id]));
      out += bytes(1, number(1, m.start) + number(2, m.limit) + number(3, m.offset) + number(4, m.file) +
                          list(5, {index_in(attributes_, id)}));
    }
    for (const pprof::Location& location : in_.locations) {
      std::string fields = number(1, location.mapping + 1) + number(2, location.address);
      for (const pprof::Line& line : in_.lines_of(location))
        fields += bytes(3, number(1, line.function + 1) + number(2, line.line) + number(3, line.column));
      out += bytes(2, fields);
    }
    for (const pprof::Function& f : in_.functions)
      out += bytes(3, number(1, f.name) + number(2, f.system_name) + number(3, f.file) + number(4, f.start_line));
    for (const std::string& link : links_) out += bytes(4, link);
    for (const std::string_view text : in_.strings) out += bytes(5, text);
    out += bytes(5, "process.executable.build_id.gnu");
    for (const std::string& attribute : attributes_) out += bytes(6, attribute);
    for (const pprof::Sample& sample : in_.samples) {
      Numbers locations;
      for (const pprof::Index location : in_.stack_of(sample)) locations.push_back(location + 1);
      out += bytes(7, list(1, locations));
    }
    return out;
  }

  const pprof::Message& in_;
  const OtlpOptions& options_;
  std::vector<std::string> attributes_ = {""};
  std::vector<std::string> links_ = {""};
};

}  // namespace

std::string write_otlp(const pprof::Message& message, const OtlpOptions& options) {
  return Writer(message, options).write();
}

}  // namespace ingle::testing
