#include "server/grafana/message_reader.h"

#include <fmt/core.h>
#include <simdjson.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>

#include "base/limits.h"
#include "base/protobuf.h"
#include "base/text.h"

namespace ingle::grafana {
namespace {

constexpr uint64_t kLongestRequest = kMiB;

// Keeps the first mistake in a request.
void reject(Status& status, Field field, std::string_view wanted) {
  if (status) status = fail(Fault::kUsage, fmt::format("the field {} should hold {}", field.name, wanted));
}

size_t checked_choice(Status& status, Field field, int64_t number, std::span<const std::string_view> names) {
  if (number >= 0 && static_cast<size_t>(number) < names.size()) return number;
  reject(status, field, "one of " + join(std::vector<std::string>(names.begin(), names.end()), ", "));
  return 0;
}

class FromProto : public MessageReader {
 public:
  FromProto(std::string_view bytes, ProtoDamage& damage, Status& status)
      : bytes_(bytes), damage_(damage), status_(status) {
    each({}, [](ProtoReader& /*reader*/) {});  // Damage counts also where no field is asked for.
  }

  std::string text(Field field) override {
    std::string_view last;
    each(field, [&](ProtoReader& reader) { last = reader.bytes(); });
    return std::string(last);
  }

  std::vector<std::string> texts(Field field) override {
    std::vector<std::string> all;
    each(field, [&](ProtoReader& reader) { all.emplace_back(reader.bytes()); });
    return all;
  }

  int64_t integer(Field field) override {
    int64_t last = 0;
    each(field, [&](ProtoReader& reader) { last = reader.signed_number(); });
    return last;
  }

  bool flag(Field field) override { return integer(field) != 0; }

  double real(Field field) override {
    double last = 0;
    each(field, [&](ProtoReader& reader) {
      Cursor in(bytes_.substr(reader.field_start() - bytes_.data()));
      if (static_cast<WireType>(in.varint() & 7) != WireType::kFixed64) return reject(status_, field, "a double");
      std::memcpy(&last, in.bytes(sizeof last).data(), sizeof last);
    });
    return last;
  }

  size_t choice(Field field, std::span<const std::string_view> names) override {
    return checked_choice(status_, field, integer(field), names);
  }

  void messages(Field field, const Read& read) override {
    each(field, [&](ProtoReader& reader) {
      FromProto nested(reader.bytes(), damage_, status_);
      read(nested);
    });
  }

 private:
  void each(Field field, const std::function<void(ProtoReader&)>& visit) {
    for (ProtoReader reader(bytes_, damage_); reader.next();) {
      if (reader.field() == field.number) visit(reader);
    }
  }

  std::string_view bytes_;
  ProtoDamage& damage_;
  Status& status_;
};

// JSON may also spell a field as the schema does.
std::string in_camel_case(std::string_view key) {
  std::string name;
  for (size_t i = 0; i < key.size(); ++i) {
    const bool joins = key[i] == '_' && i + 1 < key.size() && key[i + 1] >= 'a' && key[i + 1] <= 'z';
    name += joins ? static_cast<char>(key[++i] - 'a' + 'A') : key[i];
  }
  return name;
}

class FromJson : public MessageReader {
 public:
  FromJson(simdjson::dom::object object, Status& status) : object_(object), status_(status) {}

  std::string text(Field field) override {
    const auto value = find(field);
    return value ? text_in(*value, field) : "";
  }

  std::vector<std::string> texts(Field field) override {
    std::vector<std::string> all;
    each(field, [&](Element item) { all.push_back(text_in(item, field)); });
    return all;
  }

  // Browsers work times out in floating point, so a fraction is dropped and not refused.
  int64_t integer(Field field) override {
    const auto value = find(field);
    int64_t whole = 0;
    std::string_view quoted;
    if (!value || value->get(whole) == simdjson::SUCCESS) return whole;
    if (value->get(quoted) == simdjson::SUCCESS && parse_integer(quoted)) return *parse_integer(quoted);
    const double number = real(field);
    if (std::abs(number) < 0x1p63) return static_cast<int64_t>(number);
    reject(status_, field, "an integer of 64 bits");
    return 0;
  }

  bool flag(Field field) override {
    const auto value = find(field);
    bool is_set = false;
    if (value && value->get(is_set) != simdjson::SUCCESS) reject(status_, field, "true or false");
    return is_set;
  }

  double real(Field field) override {
    const auto value = find(field);
    double number = 0;
    if (!value || value->get(number) == simdjson::SUCCESS) return number;
    std::string_view quoted;
    if (value->get(quoted) == simdjson::SUCCESS) {
      const auto [end, error] = std::from_chars(quoted.data(), quoted.data() + quoted.size(), number);
      if (error == std::errc() && end == quoted.data() + quoted.size()) return number;
    }
    reject(status_, field, "a number");
    return 0;
  }

  size_t choice(Field field, std::span<const std::string_view> names) override {
    const auto value = find(field);
    const bool is_named = value && value->is_string();
    const int64_t number =
        is_named ? std::find(names.begin(), names.end(), text(field)) - names.begin() : integer(field);
    return checked_choice(status_, field, number, names);
  }

  void messages(Field field, const Read& read) override {
    each(field, [&](Element item) {
      simdjson::dom::object object;
      if (item.get(object) != simdjson::SUCCESS) return reject(status_, field, "an object");
      FromJson nested(object, status_);
      read(nested);
    });
  }

 private:
  using Element = simdjson::dom::element;

  // A null counts as absent.
  std::optional<Element> find(Field field) const {
    std::optional<Element> last;
    for (const auto [key, value] : object_) {
      if (!value.is_null() && in_camel_case(key) == field.name) last = value;
    }
    return last;
  }

  // A single value stands for a list of one.
  void each(Field field, const std::function<void(Element)>& visit) const {
    const auto value = find(field);
    simdjson::dom::array items;
    if (!value) return;
    if (value->get(items) != simdjson::SUCCESS) return visit(*value);
    for (const Element item : items) visit(item);
  }

  std::string text_in(Element value, Field field) {
    std::string_view content;
    if (value.get(content) != simdjson::SUCCESS) reject(status_, field, "text");
    return std::string(content);
  }

  simdjson::dom::object object_;
  Status& status_;
};

Status read_proto(std::string_view body, const MessageReader::Read& read) {
  Status status;
  ProtoDamage damage(body);
  FromProto message(body, damage, status);
  read(message);
  if (!damage.found()) return status;
  return fail(Fault::kUsage, "the request is not this call's protobuf message: " + damage.status().error().message);
}

Status read_json(std::string_view body, const MessageReader::Read& read) {
  const std::string text = trim(body).empty() ? "{}" : to_utf8(body);
  simdjson::dom::parser parser;
  simdjson::dom::object object;
  if (const auto error = parser.parse(text).get(object))
    return fail(Fault::kUsage, fmt::format("the request is no JSON object: {}", simdjson::error_message(error)));
  Status status;
  FromJson message(object, status);
  read(message);
  return status;
}

}  // namespace

Status read_message(Codec codec, std::string_view body, const MessageReader::Read& read) {
  if (body.size() > kLongestRequest) return fail(Fault::kTooLarge, "a query may have 1 MiB at most");
  return codec == Codec::kJson ? read_json(body, read) : read_proto(body, read);
}

}  // namespace ingle::grafana
