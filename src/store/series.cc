#include "store/series.h"

#include <algorithm>

#include "profile/model_bytes.h"

namespace ingle {

bool Shape::may_have_sample_key(std::string_view key) const {
  return std::any_of(sample_keys.begin(), sample_keys.end(),
                     [&](const std::string& own) { return own == key || own.empty(); });
}

void append_shape(std::string& out, const Shape& shape) {
  append_sized_bytes(out, shape.name);
  append_varint(out, shape.types.size());
  for (const SampleType& type : shape.types) append_sample_type(out, type);
  append_period(out, shape.period);
  append_varint(out, shape.sample_keys.size());
  for (const std::string& key : shape.sample_keys) append_sized_bytes(out, key);
}

Shape read_shape(Cursor& in) {
  Shape shape{std::string(in.sized_bytes())};
  for (size_t count = in.count(); count > 0; --count) shape.types.push_back(read_sample_type(in));
  shape.period = read_period(in);
  for (size_t count = in.count(); count > 0; --count) shape.sample_keys.emplace_back(in.sized_bytes());
  return shape;
}

std::string encode_series(const Series& series) {
  std::string out;
  append_varint(out, series.labels.size());
  for (const auto& [name, value] : series.labels) {
    append_sized_bytes(out, name);
    append_sized_bytes(out, value);
  }
  append_shape(out, series.shape);
  return out;
}

Result<Series> decode_series(std::string_view description) {
  Cursor in(description);
  Series series;
  for (size_t count = in.count(); count > 0; --count) {
    const std::string name(in.sized_bytes());
    series.labels[name] = in.sized_bytes();
  }
  series.shape = read_shape(in);
  if (in.failed() || !in.at_end()) return damaged("the description of a series");
  return series;
}

Failure damaged(std::string_view what) { return fail(Fault::kInternal, std::string(what) + " is damaged"); }

}  // namespace ingle
