#include "formats/json_reader.h"

#include <fmt/core.h>
#include <simdjson.h>

#include <charconv>
#include <cmath>
#include <utility>

#include "base/text.h"

namespace ingle {

namespace ondemand = simdjson::ondemand;

namespace {

std::optional<Number> parse_number(std::string_view text) {
  if (const auto integer = parse_integer(text)) return *integer;
  double real = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), real);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(real)) return std::nullopt;
  return real;
}

}  // namespace

struct JsonReader::State {
  // An object or array that was entered.
  struct Level {
    ondemand::object_iterator members;
    ondemand::array_iterator items;
    bool is_null = false;
    bool started = false;
  };

  JsonText source;
  ondemand::parser parser;
  ondemand::document document;
  ondemand::value value;
  const char* last_place = nullptr;
  std::vector<Level> levels;
  Status status;

  void reject(std::string_view cause) {
    if (!status) return;
    const size_t offset = last_place == nullptr ? 0 : last_place - source.text.data();
    status = fail(Fault::kBadInput, fmt::format("{}: {}", source.place(offset), cause));
  }

  bool check(simdjson::error_code error) {
    if (error == simdjson::SUCCESS) return true;
    const char* place = nullptr;
    if (document.current_location().get(place) == simdjson::SUCCESS) last_place = place;
    reject("the JSON is not well formed; save the profile again");
    return false;
  }

  std::string_view token() { return trim(value.raw_json_token()); }

  void arrive() { last_place = value.raw_json_token().data(); }

  char first() const { return status ? *last_place : '\0'; }

  // False for null, and after failing for anything else that is not `wanted`.
  bool expect(bool found, std::string_view wanted) {
    if (!status) return false;
    if (!found && token() != "null") {
      reject(fmt::format("expected {}, but found {}", wanted, first() == '"' ? "a string" : in_quotes(token())));
    }
    return found;
  }

  void start() {
    levels.clear();
    if (check(document.get_value().get(value))) arrive();
  }
};

JsonReader::JsonReader(std::unique_ptr<State> state) : state_(std::move(state)) {}
JsonReader::JsonReader(JsonReader&& other) noexcept = default;
JsonReader& JsonReader::operator=(JsonReader&& other) noexcept = default;
JsonReader::~JsonReader() = default;

Result<JsonReader> JsonReader::open(Input& input, JsonTest is_wanted) {
  INGLE_ASSIGN(const std::string_view file, input.whole());
  const std::optional<size_t> start = find_json(file, is_wanted);
  if (!start) return fail(Fault::kBadInput, "there is no JSON of this format in the first 64 KiB");
  auto state = std::make_unique<State>();
  INGLE_ASSIGN(state->source, extract_json(file, *start, simdjson::SIMDJSON_PADDING));

  std::string& text = state->source.text;
  const size_t size = text.size();
  text.append(simdjson::SIMDJSON_PADDING, ' ');
  simdjson::error_code error = state->parser.allocate(size, state->source.depth + 2);
  if (error == simdjson::SUCCESS) error = state->parser.iterate(text.data(), size, text.size()).get(state->document);
  if (error != simdjson::SUCCESS) {
    const bool too_large = error == simdjson::CAPACITY || error == simdjson::MEMALLOC;
    return fail(too_large ? Fault::kTooLarge : Fault::kBadInput,
                fmt::format("the JSON from line {} on cannot be read: {}", state->source.first_line,
                            simdjson::error_message(error)));
  }
  state->start();
  return JsonReader(std::move(state));
}

bool JsonReader::at_object() { return state_->first() == '{'; }
bool JsonReader::at_array() { return state_->first() == '['; }
bool JsonReader::at_string() { return state_->first() == '"'; }

void JsonReader::enter_object() {
  State& s = *state_;
  State::Level& level = s.levels.emplace_back();
  ondemand::object object;
  level.is_null = !s.expect(at_object(), "an object") || !s.check(s.value.get_object().get(object)) ||
                  !s.check(object.begin().get(level.members));
}

void JsonReader::enter_array() {
  State& s = *state_;
  State::Level& level = s.levels.emplace_back();
  ondemand::array array;
  level.is_null = !s.expect(at_array(), "a list") || !s.check(s.value.get_array().get(array)) ||
                  !s.check(array.begin().get(level.items));
}

std::optional<std::string_view> JsonReader::next_key() {
  State& s = *state_;
  State::Level& level = s.levels.back();
  if (s.status && !level.is_null) {
    if (std::exchange(level.started, true)) ++level.members;
    ondemand::field field;
    std::string_view key;
    // An iterator of simdjson differs from any other for as long as it has more.
    if (level.members != ondemand::object_iterator() && s.check((*level.members).get(field)) &&
        s.check(field.unescaped_key().get(key))) {
      s.value = field.value();
      s.arrive();
      return key;
    }
  }
  s.levels.pop_back();
  return std::nullopt;
}

bool JsonReader::next_item() {
  State& s = *state_;
  State::Level& level = s.levels.back();
  if (s.status && !level.is_null) {
    if (std::exchange(level.started, true)) ++level.items;
    if (level.items != ondemand::array_iterator() && s.check((*level.items).get(s.value))) {
      s.arrive();
      return true;
    }
  }
  s.levels.pop_back();
  return false;
}

std::string_view JsonReader::text() {
  State& s = *state_;
  std::string_view text;
  if (s.expect(at_string(), "a string")) s.check(s.value.get_string().get(text));
  return text;
}

std::optional<Number> JsonReader::number() {
  State& s = *state_;
  if (at_string()) {
    const std::optional<Number> quoted = parse_number(text());
    if (!quoted) s.reject("expected a number, but found other text");
    return quoted;
  }
  if (!s.expect(is_digit(s.first()) || s.first() == '-', "a number")) return std::nullopt;
  int64_t integer = 0;
  if (s.value.get_int64().get(integer) == simdjson::SUCCESS) return integer;
  double real = 0;
  if (s.value.get_double().get(real) == simdjson::SUCCESS && std::isfinite(real)) return real;
  s.expect(false, "a number");
  return std::nullopt;
}

std::optional<int64_t> JsonReader::integer() {
  const std::optional<Number> found = number();
  if (!found) return std::nullopt;
  if (const auto* exact = std::get_if<int64_t>(&*found)) return *exact;
  const double real = std::get<double>(*found);
  if (std::abs(real) < 0x1p63 && real == std::floor(real)) return static_cast<int64_t>(real);
  state_->expect(false, "a whole number");
  return std::nullopt;
}

std::string_view JsonReader::token() { return failed() ? std::string_view() : state_->token(); }

void JsonReader::rewind() {
  if (failed()) return;
  state_->document.rewind();
  state_->start();
}

void JsonReader::reject(std::string_view cause) { state_->reject(cause); }

void JsonReader::reject(Failure failure) {
  if (!failed()) state_->status = std::move(failure);
}

bool JsonReader::failed() const { return !state_->status; }
Status JsonReader::status() const { return state_->status; }
const std::vector<std::string>& JsonReader::warnings() const { return state_->source.warnings; }

}  // namespace ingle
