#include "lnt/records.h"

#include <bit>
#include <cmath>
#include <limits>

#include "base/cursor.h"
#include "base/number_bytes.h"

namespace ingle::lnt {
namespace {

enum Outcome : uint8_t { kInstructions, kDamaged, kTooLarge, kOutcomes };

constexpr uint64_t kDoubleFollows = 1;

// Twice the bits of a float, or kDoubleFollows and eight bytes.
void append_value(std::string& out, double value) {
  if (std::abs(value) <= std::numeric_limits<float>::max() && static_cast<float>(value) == value) {
    return append_varint(out, uint64_t{std::bit_cast<uint32_t>(static_cast<float>(value))} << 1);
  }
  append_varint(out, kDoubleFollows);
  append_double(out, value);
}

double read_value(Cursor& in) {
  const uint64_t code = in.varint();
  const double value =
      code == kDoubleFollows ? read_double(in) : std::bit_cast<float>(static_cast<uint32_t>(code >> 1));
  if (!std::isfinite(value)) in.give_up();
  return value;
}

void append_function(std::string& out, const Function& function, uint64_t length) {
  append_sized_bytes(out, function.name);
  append_varint(out, length);
  append_varint(out, function.counters.size());
  for (const Counter& counter : function.counters) {
    append_sized_bytes(out, counter.name);
    append_value(out, counter.value);
  }
}

Function read_function(Cursor& in) {
  Function function{.name = std::string(in.sized_bytes())};
  function.length = in.varint();
  function.counters.resize(in.count());
  for (Counter& counter : function.counters) counter = {std::string(in.sized_bytes()), read_value(in)};
  return function;
}

Rows read_rows(Cursor& in, const Function& function) {
  Rows rows;
  if (function.length > in.remaining() / (2 + function.counters.size())) {
    in.give_up();
    return rows;
  }
  rows.addresses.resize(function.length);
  rows.values.resize(function.length * function.counters.size());
  rows.texts.resize(function.length);
  uint64_t last = 0;
  for (uint64_t& address : rows.addresses) address = last += in.varint();
  for (double& value : rows.values) value = read_value(in);
  for (std::string_view& text : rows.texts) text = in.sized_bytes();
  return rows;
}

bool is_used_up(const Cursor& in) { return in.at_end() && !in.failed(); }

}  // namespace

std::string index_record(const Index& index, bool with_functions) {
  std::string out;
  append_sized_bytes(out, index.disassembly_format);
  append_varint(out, index.units == Units::kPercentages ? 1 : 0);
  append_varint(out, index.counters.size());
  for (const Total& total : index.counters) {
    append_sized_bytes(out, total.name);
    append_varint(out, total.value);
  }
  if (!with_functions) return out;
  for (const Function& function : index.functions) append_function(out, function, function.length);
  return out;
}

std::optional<Index> read_index_record(std::string_view record) {
  Cursor in(record);
  Index index{.disassembly_format = std::string(in.sized_bytes())};
  index.units = in.varint_below(2) == 1 ? Units::kPercentages : Units::kCounts;
  index.counters.resize(in.count());
  for (Total& total : index.counters) total = {std::string(in.sized_bytes()), in.varint()};
  while (!in.at_end()) index.functions.push_back(read_function(in));
  if (in.failed()) return {};
  return index;
}

void write_function_record(std::string& out, const Function& function, const Rows& rows) {
  out.assign(1, kInstructions);
  append_function(out, function, rows.addresses.size());
  uint64_t last = 0;
  for (const uint64_t address : rows.addresses) append_varint(out, address - std::exchange(last, address));
  for (const double value : rows.values) append_value(out, value);
  for (const std::string_view text : rows.texts) append_sized_bytes(out, text);
}

void write_failure_record(std::string& out, const Error& error) {
  out.assign(1, static_cast<char>(error.fault == Fault::kTooLarge ? kTooLarge : kDamaged));
  append_sized_bytes(out, error.message);
}

std::optional<Result<FunctionWithCode>> read_function_record(std::string_view record) {
  Cursor in(record);
  if (const uint64_t outcome = in.varint_below(kOutcomes); outcome != kInstructions) {
    const std::string_view message = in.sized_bytes();
    if (!is_used_up(in)) return {};
    return Result<FunctionWithCode>(
        fail(outcome == kTooLarge ? Fault::kTooLarge : Fault::kBadInput, std::string(message)));
  }
  Function function = read_function(in);
  const Rows rows = read_rows(in, function);
  if (!is_used_up(in)) return {};
  Code code = to_code(function, rows);
  return Result<FunctionWithCode>(FunctionWithCode{std::move(function), std::move(code)});
}

}  // namespace ingle::lnt
