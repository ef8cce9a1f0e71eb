#include "formats/otlp/attributes.h"

#include <fmt/core.h>

#include <bit>
#include <optional>

#include "base/hex.h"
#include "formats/otlp/fields.h"

namespace ingle::otlp {
namespace {

// A short list can name one long string many times over, so it ends at the first item past this.
constexpr size_t kLongestList = size_t{16} << 10;

Result<Attribute> read_key_value(std::string_view record, const Dictionary& dictionary) {
  Attribute out;
  uint64_t key_index = 0;
  Fields in(record);
  while (in.more())
    in.take_bytes(1, out.key) || in.take_bytes(2, out.value) || in.take_number(3, key_index) || in.skip(3);
  if (!in.finished()) return dictionary.damaged(record, "an attribute");
  if (key_index != 0) {
    INGLE_ASSIGN(out.key, in_context("an attribute", dictionary.string(key_index)));
  }
  return out;
}

// Spells one AnyValue.
class ValueReader {
 public:
  explicit ValueReader(const Dictionary& dictionary) : dictionary_(dictionary) {}

  Status read(std::string_view value, int depth = 0) {
    if (depth > kDeepestValue) return fail(Fault::kBadInput, "the value of an attribute is nested too deeply");
    Fields in(value);
    while (in.more() && text.size() <= kLongestList) INGLE_TRY(read_field(in, depth));
    return in.whole() ? Status() : dictionary_.damaged(value, "the value of an attribute");
  }

  std::string text;
  std::optional<int64_t> last_integer;

 private:
  Status read_field(Fields& in, int depth) {
    std::string_view bytes;
    uint64_t number = 0;
    if (in.take_bytes(1, bytes)) {
      text += bytes;
    } else if (in.take_number(2, number)) {
      text += number != 0 ? "true" : "false";
    } else if (in.take_number(3, number)) {
      text += std::to_string(last_integer.emplace(static_cast<int64_t>(number)));
    } else if (in.take_fixed64(4, number)) {
      text += fmt::format("{}", std::bit_cast<double>(number));
    } else if (in.take_bytes(5, bytes)) {
      return read_items(bytes, false, depth);
    } else if (in.take_bytes(6, bytes)) {
      return read_items(bytes, true, depth);
    } else if (in.take_bytes(7, bytes)) {
      text += to_hex(bytes);
    } else if (in.take_number(8, number)) {
      INGLE_ASSIGN(bytes, in_context("an attribute", dictionary_.string(number)));
      text += bytes;
    } else {
      in.skip(8);
    }
    return {};
  }

  Status read_items(std::string_view list, bool has_keys, int depth) {
    Fields in(list);
    for (bool first = true; in.more() && text.size() <= kLongestList;) {
      std::string_view item;
      if (!in.take_bytes(1, item)) {
        in.skip(1);
        continue;
      }
      if (!std::exchange(first, false)) text += ',';
      if (has_keys) {
        INGLE_ASSIGN(const Attribute pair, read_key_value(item, dictionary_));
        (text += pair.key) += '=';
        item = pair.value;
      }
      INGLE_TRY(read(item, depth + 1));
    }
    return in.whole() ? Status() : dictionary_.damaged(list, "the value of an attribute");
  }

  const Dictionary& dictionary_;
};

}  // namespace

std::string_view string_in(std::string_view value, const Dictionary& dictionary) {
  Fields in(value);
  std::string_view text;
  if (uint64_t index = 0; !in.take_bytes(1, text) && in.take_number(8, index))
    text = dictionary.string(index).value_or("");
  return text;
}

bool is_true(std::string_view value) { return Fields(value).number(2) != 0; }

Result<SampleLabel> label_of(const Attribute& attribute, const Dictionary& dictionary) {
  ValueReader value(dictionary);
  INGLE_TRY(value.read(attribute.value));
  SampleLabel label{.key = std::string(attribute.key)};
  const std::optional<int64_t> number = value.last_integer;
  // A zero with no unit would count as no label.
  if (number && value.text == std::to_string(*number) && (*number != 0 || !attribute.unit.empty())) {
    label.number = *number;
    label.unit = attribute.unit;
  } else {
    label.text = std::move(value.text);
  }
  return label;
}

Result<uint64_t> add_key_values(std::string_view message, uint8_t field, const Dictionary& dictionary,
                                uint64_t most_bytes, Labels& out) {
  uint64_t bytes = message.size();
  Fields in(message);
  while (in.more() && bytes <= most_bytes) {
    std::string_view record;
    if (!in.take_bytes(field, record)) {
      in.skip(0);
      continue;
    }
    INGLE_ASSIGN(const Attribute attribute, read_key_value(record, dictionary));
    if (!is_kept(attribute.key)) continue;
    ValueReader value(dictionary);
    INGLE_TRY(value.read(attribute.value));
    bytes += attribute.key.size() + value.text.size();
    if (!value.text.empty()) out[std::string(attribute.key)] = std::move(value.text);
  }
  if (!in.whole()) return dictionary.damaged(message, "a list of attributes");
  return bytes;
}

bool is_kept(std::string_view key) {
  // The processor would part a stack's samples as many ways as the machine has them.
  return !key.empty() && !key.starts_with("pprof.") && key != "process.command_line" && key != "process.command_args" &&
         key != "cpu.logical_number";
}

}  // namespace ingle::otlp
