#include <algorithm>
#include <array>
#include <vector>

#include "base/protobuf.h"
#include "fuzzer.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

namespace ingle::fuzz {
namespace {

using Parts = std::vector<std::string>;

// Empty unless `message` is sound.
Parts split_fields(std::string_view message) {
  std::vector<size_t> starts;
  ProtoDamage damage(message);
  for (ProtoReader field(message, damage); field.next();) starts.push_back(field.field_start() - message.data());
  if (damage.found()) return {};
  starts.push_back(message.size());
  Parts fields;
  for (size_t i = 1; i < starts.size(); ++i) {
    fields.emplace_back(message.substr(starts[i - 1], starts[i] - starts[i - 1]));
  }
  return fields;
}

Parts split_numbers(std::string_view packed) {
  Parts numbers;
  for (Cursor cursor(packed); !cursor.at_end();) {
    const char* start = cursor.position();
    cursor.varint();
    numbers.emplace_back(start, cursor.position());
  }
  return numbers;
}

// Each part keeps the character that ends it.
Parts split_after(std::string_view text, std::string_view ends) {
  Parts parts;
  for (; !text.empty(); text.remove_prefix(parts.back().size())) {
    parts.emplace_back(text.substr(0, std::min(text.find_first_of(ends), text.size()) + 1));
  }
  return parts;
}

// Drops, repeats or moves one part or, most often, hands it to `change`.
template <class Change>
std::string change_one(Parts parts, Mutator& mutator, Change change) {
  std::string& part = parts[mutator.below(parts.size())];
  std::string& other = parts[mutator.below(parts.size())];
  const size_t choice = mutator.below(10);
  if (choice == 0) part.clear();
  if (choice == 1) other += part;
  if (choice == 2) part.swap(other);
  if (choice == 3) other += change(part);
  if (choice > 3) part = change(part);
  std::string joined;
  for (const std::string& each : parts) joined += each;
  return joined;
}

}  // namespace

std::string Mutator::change_bytes(std::string bytes) {
  const size_t size = bytes.size();
  bytes.resize(size + 32);
  bytes.resize(LLVMFuzzerMutate(reinterpret_cast<uint8_t*>(bytes.data()), size, bytes.size()));
  return bytes;
}

std::string Mutator::change_message(std::string_view message) {
  if (message.empty() || one_in(8)) return change_bytes(std::string(message));
  Parts fields = split_fields(message);
  if (fields.empty()) return change_list(message);
  return change_one(std::move(fields), *this, [&](std::string_view field) { return change_field(field); });
}

std::string Mutator::change_text(std::string_view text) {
  if (text.empty()) return change_bytes("");
  return change_one(split_after(text, one_in(2) ? "\n" : "\n,;"), *this, [&](std::string_view part) {
    return one_in(2) ? change_digits(part) : change_bytes(std::string(part));
  });
}

std::string Mutator::change_digits(std::string_view text) {
  constexpr std::string_view kDigits = "0123456789";
  constexpr auto kNumbers = std::to_array<std::string_view>(
      {"0", "1", "-1", "0.5", "1e308", "1e-320", "2147483648", "4294967296", "9007199254740993", "9223372036854775807",
       "-9223372036854775808", "18446744073709551615", "99999999999999999999", "ffffffffffffffff"});
  const size_t digit = text.find_first_of(kDigits, below(text.size()));
  if (digit == std::string_view::npos) return change_bytes(std::string(text));
  const size_t start = text.find_last_not_of(kDigits, digit) + 1;
  return std::string(text).replace(start, text.find_first_not_of(kDigits, digit) - start,
                                   kNumbers[below(kNumbers.size())]);
}

std::string Mutator::change_field(std::string_view field) {
  Cursor cursor(field);
  const auto type = static_cast<WireType>(cursor.varint() % 8);
  std::string changed(field.data(), cursor.position());
  if (type == WireType::kVarint) return changed + change_number(cursor.varint());
  if (type != WireType::kBytes) return change_bytes(std::string(field));
  const std::string_view body = cursor.sized_bytes();
  append_sized_bytes(changed, !body.empty() && one_in(8) ? change_list(body) : change_message(body));
  return changed;
}

std::string Mutator::change_list(std::string_view packed) {
  return change_one(split_numbers(packed), *this,
                    [&](std::string_view number) { return change_number(Cursor(number).varint()); });
}

std::string Mutator::change_number(uint64_t number) {
  const uint64_t power = uint64_t{1} << below(64);
  const std::array<uint64_t, 9> choices = {0,     number + 1, number - 1,     number + below(200), below(8),
                                           power, power - 1,  number ^ power, INT64_MAX - below(2)};
  std::string bytes;
  append_varint(bytes, choices[below(choices.size())]);
  if (one_in(16)) {  // Protobuf allows padding, up to ten bytes in all.
    bytes.back() = static_cast<char>(bytes.back() | 0x80);
    bytes.append(below(kMaxVarintBytes), '\x80').push_back('\0');
  }
  return bytes;
}

}  // namespace ingle::fuzz
