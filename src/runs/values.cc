#include "runs/values.h"

#include <fmt/core.h>

#include "base/number_bytes.h"
#include "store/checksum.h"

namespace ingle::runs {
namespace {

enum Tag : uint8_t { kFalse, kTrue, kInteger, kUnsigned, kReal, kText };

void append_value(std::string& out, const Value& value) {
  if (const auto* truth = std::get_if<bool>(&value)) {
    append_varint(out, *truth ? kTrue : kFalse);
  } else if (const auto* integer = std::get_if<int64_t>(&value)) {
    append_varint(out, kInteger);
    append_varint(out, zigzag(*integer));
  } else if (const auto* large = std::get_if<uint64_t>(&value)) {
    append_varint(out, kUnsigned);
    append_varint(out, *large);
  } else if (const auto* real = std::get_if<double>(&value)) {
    append_varint(out, kReal);
    append_double(out, *real);
  } else {
    append_varint(out, kText);
    append_sized_bytes(out, std::get<std::string>(value));
  }
}

Value read_value(Cursor& in) {
  const uint64_t tag = in.varint_below(kText + 1);
  if (tag == kInteger) return in.signed_varint();
  if (tag == kUnsigned) return in.varint();
  if (tag == kReal) return read_double(in);
  if (tag == kText) return std::string(in.sized_bytes());
  return tag == kTrue;
}

// `read(in, name)` reads what follows each name.
template <class Read>
Status read_named(std::string_view bytes, Read read) {
  const std::optional<std::string_view> checked = without_checksum(bytes);
  Cursor in(checked.value_or(""));
  while (!in.at_end()) read(in, std::string(in.sized_bytes()));
  if (checked && !in.failed()) return {};
  return fail(Fault::kInternal, "the stored fields or metrics of a run are damaged; restore a backup");
}

}  // namespace

std::string encode_fields(const Fields& fields) {
  std::string out;
  for (const auto& [name, value] : fields) {
    append_sized_bytes(out, name);
    append_value(out, value);
  }
  append_checksum(out);
  return out;
}

std::string encode_metrics(const Test& test) {
  std::string out;
  for (const auto& [name, values] : test.metrics) {
    append_sized_bytes(out, name);
    append_varint(out, values.size());
    for (const Value& value : values) append_value(out, value);
  }
  append_checksum(out);
  return out;
}

Result<Fields> decode_fields(std::string_view bytes) {
  Fields fields;
  INGLE_TRY(read_named(bytes, [&](Cursor& in, const std::string& name) { fields[name] = read_value(in); }));
  return fields;
}

Result<Test> decode_test(std::string_view name, std::string_view metrics) {
  Test test{std::string(name)};
  INGLE_TRY(read_named(metrics, [&](Cursor& in, const std::string& metric) {
    std::vector<Value>& values = test.metrics[metric];
    values.resize(in.count());
    if (values.empty()) in.give_up();
    for (Value& value : values) value = read_value(in);
  }));
  return test;
}

std::string text_of(const Value& value) {
  return std::visit([](const auto& held) { return fmt::format("{}", held); }, value);
}

}  // namespace ingle::runs
