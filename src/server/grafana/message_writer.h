// Writes a reply once, as protobuf or as protobuf's JSON.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "base/json_writer.h"
#include "profile/series.h"
#include "server/grafana/field.h"
#include "server/http/connect.h"

namespace ingle::grafana {

// JSON has every field that is written, even an empty one, and has 64-bit integers in quotes.
// Bad UTF-8 becomes U+FFFD, since a client refuses a whole message for it.
class MessageWriter {
 public:
  using Fill = std::function<void()>;

  // The whole message, whose fields `fill` writes.
  static Result<std::string> write(Codec codec, const std::function<Status(MessageWriter&)>& fill);

  void text(Field field, std::string_view value);
  void texts(Field field, std::span<const std::string> values);
  void bytes(Field field, std::string_view value);
  void flag(Field field, bool value);
  void integer(Field field, int64_t value);
  void integers(Field field, std::span<const int64_t> values);
  void integers(Field field, std::span<const int32_t> values);
  void unsigned_integer(Field field, uint64_t value);
  void real(Field field, double value);
  void reals(Field field, std::span<const double> values);
  void message(Field field, const Fill& fill);
  // A list of types.v1.LabelPair.
  void labels(Field field, const Labels& values);

  // `fill(item)` writes the fields of one.
  template <class Items, class FillItem>
  void messages(Field field, const Items& items, FillItem fill) {
    if (is_json()) return json_.key(field.name).objects(items, fill);
    for (const auto& item : items) message(field, [&] { fill(item); });
  }

 private:
  explicit MessageWriter(Codec codec) : codec_(codec) {}

  bool is_json() const { return codec_ == Codec::kJson; }

  Codec codec_;
  JsonWriter json_;
  std::string proto_;
};

}  // namespace ingle::grafana
