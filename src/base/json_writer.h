#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/number.h"

namespace ingle {

// Writes compact JSON. Integers are exact, bad UTF-8 becomes U+FFFD, and a number that is not finite becomes null.
//
//   json.object([&] {
//     json.field("name", name);
//     json.key("sizes").array(sizes);
//   });
class JsonWriter {
 public:
  JsonWriter& key(std::string_view name);

  void value(std::string_view text);
  void value(double number);
  void value(std::nullopt_t);
  template <std::integral T>
  void value(T number) {
    if constexpr (std::same_as<T, bool>) {
      literal(number ? "true" : "false");
    } else {
      literal(std::to_string(number));
    }
  }
  void value(std::same_as<Number> auto number) {
    std::visit([this](auto held) { value(held); }, number);
  }
  template <class T>
  void value(const std::optional<T>& maybe) {
    maybe ? value(*maybe) : value(std::nullopt);
  }

  template <class T>
  void field(std::string_view name, const T& content) {
    key(name).value(content);
  }

  template <class Fill>
  void object(Fill fill) {
    open('{');
    fill();
    close('}');
  }

  // `write(item)` writes one element.
  template <class Items, class Write>
  void array(const Items& items, Write write) {
    open('[');
    for (const auto& item : items) write(item);
    close(']');
  }

  template <class Items>
  void array(const Items& items) {
    array(items, [this](const auto& item) { value(item); });
  }

  // An array of objects, whose fields `fill(item)` writes.
  template <class Items, class Fill>
  void objects(const Items& items, Fill fill) {
    array(items, [&](const auto& item) { object([&] { fill(item); }); });
  }

  std::string take() { return std::move(out_); }

 private:
  void literal(std::string_view text);
  void open(char bracket);
  void close(char bracket);

  std::string out_;
  bool after_value_ = false;
};

// A whole document: one object, whose fields `fill(json)` writes, and a newline.
template <class Fill>
std::string json_object(Fill fill) {
  JsonWriter json;
  json.object([&] { fill(json); });
  return json.take() + '\n';
}

}  // namespace ingle
