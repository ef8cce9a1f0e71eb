#include "lnt/json_form.h"

#include <fmt/core.h>
#include <simdjson.h>

#include <array>
#include <cmath>
#include <new>

#include "base/text.h"
#include "lnt/compression.h"
#include "lnt/limits.h"
#include "lnt/parts.h"

namespace ingle::lnt {
namespace {

using simdjson::dom::element;

constexpr std::string_view kPart = "JSON";

// Failures are made without a place, and gain it on their way out, so that success builds no text.
Failure wrong(std::string_view cause) { return damage("", cause); }

template <class T>
Result<T> within(std::string_view key, Result<T> result, std::optional<size_t> item = {}) {
  if (!result) result.error().message.insert(0, item ? fmt::format(".{}[{}]", key, *item) : fmt::format(".{}", key));
  return result;
}

// The values of an object that has exactly these keys.
Result<std::array<element, 3>> fields_of(element value, std::initializer_list<std::string_view> keys) {
  simdjson::dom::object object;
  if (value.get(object) != simdjson::SUCCESS) return wrong("it must be an object");
  std::array<element, 3> fields;
  std::array<bool, 3> seen = {};
  for (const auto [key, field] : object) {
    const size_t at = std::find(keys.begin(), keys.end(), key) - keys.begin();
    if (at == keys.size()) return wrong(fmt::format("the key {} does not belong here", in_quotes(key)));
    if (std::exchange(seen[at], true)) return wrong(fmt::format("the key {} is there twice", in_quotes(key)));
    fields[at] = field;
  }
  const size_t missing = std::find(seen.begin(), seen.end(), false) - seen.begin();
  if (missing < keys.size()) return wrong(fmt::format("the key {} is missing", in_quotes(keys.begin()[missing])));
  return fields;
}

Result<simdjson::dom::array> list_of(element value, uint64_t limit) {
  simdjson::dom::array list;
  if (value.get(list) != simdjson::SUCCESS) return wrong("it must be a list");
  if (list.size() > limit) return past_limit("", "the list", limit, "items");
  return list;
}

Result<std::string_view> text_of(element value) {
  std::string_view text;
  if (value.get(text) != simdjson::SUCCESS) return wrong("it must be a string");
  if (text.find('\0') != std::string_view::npos) return wrong("it holds a NUL");
  return text;
}

Status check_name(std::string_view name) {
  if (name.empty()) return wrong("a name is empty");
  if (name.size() > kMaxJsonNameBytes) return past_limit("", "the name " + in_quotes(name), kMaxJsonNameBytes);
  if (name.find('\0') != std::string_view::npos) return wrong(fmt::format("the name {} holds a NUL", in_quotes(name)));
  return {};
}

Result<uint64_t> whole_number_of(element value) {
  uint64_t whole = 0;
  if (value.get(whole) == simdjson::SUCCESS) return whole;
  // Some writers spell 12 as 12.0.
  double number = -1;
  if (value.get(number) == simdjson::SUCCESS && number >= 0 && number <= 0x1p53 && number == std::floor(number)) {
    return static_cast<uint64_t>(number);
  }
  return wrong("it must be a whole number from 0 to 2^64 - 1");
}

Result<double> count_of(element value) {
  double count = -1;
  if (value.get(count) != simdjson::SUCCESS || count < 0 || count > 0x1p64) {
    return wrong("it must be a number from 0 to 2^64");
  }
  return std::abs(count);  // Not -0.
}

// An object of counters, sorted by name.
template <class Item, class ReadValue>
Result<std::vector<Item>> counters_of(element value, ReadValue read_value) {
  simdjson::dom::object object;
  if (value.get(object) != simdjson::SUCCESS) return wrong("it must be an object");
  std::vector<Item> counters;
  for (const auto [name, field] : object) {
    INGLE_TRY(check_name(name));
    auto number = read_value(field);
    if (!number) INGLE_TRY(within(printable(name), number));
    counters.push_back({std::string(name), *number});
  }
  const size_t size = counters.size();
  keep_last_by_name(counters);
  if (counters.size() != size) return wrong("a counter is there twice");
  return counters;
}

// The first instruction decides which counters a function has.
Status add_to_function(const Index& index, const std::vector<Counter>& counters, FunctionWithCode& out) {
  std::vector<Counter>& sums = out.function.counters;
  if (out.code.instructions.empty()) {
    for (const Counter& counter : counters) {
      if (!total_of(index, counter.name)) {
        return wrong(fmt::format("{} is not among the profile's counters", in_quotes(counter.name)));
      }
      sums.push_back({counter.name, 0});
    }
    out.code.counters = names_of(sums);
  }
  const auto same_name = [](const Counter& a, const Counter& b) { return a.name == b.name; };
  if (!std::equal(sums.begin(), sums.end(), counters.begin(), counters.end(), same_name)) {
    return wrong("they must be the same as those of the function's first instruction");
  }
  for (size_t i = 0; i < sums.size(); ++i) sums[i].value += counters[i].value;
  return {};
}

Status add_instruction(const Index& index, element value, FunctionWithCode& out) {
  INGLE_ASSIGN(const auto fields, fields_of(value, {"address", "counters", "text"}));
  Instruction instruction;
  INGLE_ASSIGN(instruction.address, within("address", whole_number_of(fields[0])));
  INGLE_ASSIGN(const auto counters, within("counters", counters_of<Counter>(fields[1], count_of)));
  INGLE_ASSIGN(instruction.text, within("text", text_of(fields[2])));
  INGLE_TRY(within("counters", add_to_function(index, counters, out)));
  instruction.values.reserve(counters.size());
  for (const Counter& counter : counters) instruction.values.push_back(counter.value);
  out.code.instructions.push_back(std::move(instruction));
  return {};
}

Result<FunctionWithCode> function_of(const Index& index, element value) {
  INGLE_ASSIGN(const auto fields, fields_of(value, {"name", "instructions"}));
  FunctionWithCode out;
  INGLE_ASSIGN(out.function.name, within("name", text_of(fields[0])));
  INGLE_TRY(check_name(out.function.name));
  INGLE_ASSIGN(const auto instructions, within("instructions", list_of(fields[1], kMaxJsonInstructions)));
  out.code.instructions.reserve(instructions.size());
  for (const element instruction : instructions) {
    const size_t position = out.code.instructions.size();
    INGLE_TRY(within("instructions", add_instruction(index, instruction, out), position));
  }
  return out;
}

Status check_distinct(const std::vector<FunctionWithCode>& functions) {
  std::vector<std::string_view> names;
  names.reserve(functions.size());
  for (const FunctionWithCode& item : functions) names.emplace_back(item.function.name);
  std::sort(names.begin(), names.end());
  const auto twice = std::adjacent_find(names.begin(), names.end());
  if (twice != names.end()) return wrong(fmt::format("the name {} is there twice", in_quotes(*twice)));
  return {};
}

Result<Document> document_of(element value) {
  INGLE_ASSIGN(const auto fields, fields_of(value, {"disassembly_format", "counters", "functions"}));
  Document document;
  INGLE_ASSIGN(document.index.disassembly_format, within("disassembly_format", text_of(fields[0])));
  INGLE_ASSIGN(document.index.counters, within("counters", counters_of<Total>(fields[1], whole_number_of)));
  INGLE_ASSIGN(const auto list, within("functions", list_of(fields[2], kMaxJsonFunctions)));
  std::vector<FunctionWithCode> functions;
  for (const element item : list) {
    INGLE_ASSIGN(FunctionWithCode function, within("functions", function_of(document.index, item), functions.size()));
    functions.push_back(std::move(function));
  }
  INGLE_TRY(within("functions", check_distinct(functions)));
  set_functions(document, std::move(functions));
  return document;
}

std::string_view cause_of(simdjson::error_code code) {
  if (code == simdjson::UTF8_ERROR) return "it is not UTF-8";
  if (code == simdjson::DEPTH_ERROR) return "it is nested too deeply";
  if (code == simdjson::NUMBER_ERROR) return "a number is malformed, or does not fit in 64 bits";
  if (code == simdjson::STRING_ERROR || code == simdjson::UNESCAPED_CHARS) return "a string is malformed";
  return "it is malformed or cut off";
}

}  // namespace

Result<Document> read_json(std::string_view text) {
  if (text.size() > kMaxJsonBytes) return past_limit(kPart, "the expanded profile", kMaxJsonBytes);
  if (text.empty()) return damage(kPart, "it is empty");
  simdjson::dom::parser parser;
  element root;
  const simdjson::error_code code = parser.parse(text.data(), text.size()).get(root);
  if (code == simdjson::MEMALLOC) throw std::bad_alloc();
  if (code != simdjson::SUCCESS) return damage(kPart, cause_of(code));
  Result<Document> document = document_of(root);
  if (document) return document;
  std::string& message = document.error().message;
  if (message.starts_with('.')) message.replace(0, 1, ", ");
  message.insert(0, kPart);
  return document;
}

Result<Document> read_gzip_json(std::string_view blob) {
  if (blob.size() > kMaxJsonGzipBytes) return past_limit(kPart, "the gzipped profile", kMaxJsonGzipBytes);
  Budget budget(kMaxJsonBytes);
  Expansion text;
  INGLE_TRY(expand_gzip(kPart, blob, budget, text));
  return read_json(text.bytes());
}

}  // namespace ingle::lnt
