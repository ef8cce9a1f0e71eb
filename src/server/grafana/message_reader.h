// Reads a request without regard to whether it came as protobuf or as protobuf's JSON.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "server/grafana/field.h"
#include "server/http/connect.h"

namespace ingle::grafana {

// An absent field reads as zero or empty, and so does a wrong one, which makes read_message() fail.
// Fields that nobody asks for are passed over.
class MessageReader {
 public:
  using Read = std::function<void(MessageReader&)>;

  virtual ~MessageReader() = default;

  virtual std::string text(Field field) = 0;
  virtual std::vector<std::string> texts(Field field) = 0;
  virtual int64_t integer(Field field) = 0;
  virtual bool flag(Field field) = 0;
  virtual double real(Field field) = 0;
  // The number of an enum's value, which is its place in `names`.
  virtual size_t choice(Field field, std::span<const std::string_view> names) = 0;
  // Calls `read` for the message, or each message, that the field holds.
  virtual void messages(Field field, const Read& read) = 0;
};

Status read_message(Codec codec, std::string_view body, const MessageReader::Read& read);

}  // namespace ingle::grafana
