#include "store/records.h"

#include <fmt/core.h>

#include <bit>

namespace ingle {
namespace {

enum NumberTag : uint8_t { kInteger = 0, kDouble = 1, kTagCount };

}  // namespace

std::string encode_series(const Series& series) {
  std::string out;
  append_sized_bytes(out, series.name);
  append_varint(out, series.labels.size());
  for (const auto& [name, value] : series.labels) {
    append_sized_bytes(out, name);
    append_sized_bytes(out, value);
  }
  append_varint(out, series.types.size());
  for (const SampleType& type : series.types) {
    append_sized_bytes(out, type.name);
    append_sized_bytes(out, type.unit);
    append_varint(out, type.kind == Kind::kGauge ? 1 : 0);
  }
  append_sized_bytes(out, series.period.type);
  append_sized_bytes(out, series.period.unit);
  append_varint(out, zigzag(series.period.length));
  return out;
}

Result<Series> decode_series(const SeriesRow& row) {
  Cursor in(row.description);
  const auto text = [&] { return std::string(in.sized_bytes()); };
  Series series{row.id, text()};
  for (size_t count = in.count(); count > 0; --count) {
    const std::string name = text();
    series.labels[name] = text();
  }
  for (size_t count = in.count(); count > 0; --count) {
    series.types.push_back({text(), text(), in.varint_below(2) == 1 ? Kind::kGauge : Kind::kCounter});
  }
  series.period = {text(), text(), in.signed_varint()};
  if (in.failed() || !in.at_end()) return damaged(fmt::format("series {}", static_cast<int64_t>(row.id)));
  return series;
}

std::string encode_totals(const Profile& profile) {
  std::string out;
  for (const Column& column : profile.columns) {
    const Number total = column.total();
    const auto* integer = std::get_if<int64_t>(&total);
    append_varint(out, integer != nullptr ? kInteger : kDouble);
    integer != nullptr ? append_varint(out, zigzag(*integer)) : append_double(out, as_double(total));
  }
  return out;
}

Status decode_totals(std::string_view bytes, size_t count, std::vector<Number>& totals) {
  Cursor in(bytes);
  for (; count > 0; --count) {
    totals.push_back(in.varint_below(kTagCount) == kInteger ? Number(in.signed_varint()) : Number(read_double(in)));
  }
  if (in.failed() || !in.at_end()) return damaged("the total of a profile");
  return {};
}

void append_double(std::string& out, double value) {
  for (int shift = 0; shift < 64; shift += 8) out.push_back(static_cast<char>(std::bit_cast<uint64_t>(value) >> shift));
}

double read_double(Cursor& in) {
  uint64_t bits = 0;
  for (const char byte : in.bytes(sizeof bits)) bits = bits >> 8 | uint64_t{static_cast<uint8_t>(byte)} << 56;
  return std::bit_cast<double>(bits);
}

Failure damaged(std::string_view what) {
  return fail(Fault::kInternal, fmt::format("{} is damaged in the store", what));
}

}  // namespace ingle
