#include "server/ingest/push_request.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/protobuf.h"
#include "formats/json_reader.h"
#include "runs/base64.h"

namespace ingle {
namespace {

// An empty one takes two bytes of a request, and many times that of memory.
constexpr size_t kMaxItems = 100'000;

Failure too_many() {
  return fail(Fault::kTooLarge, fmt::format("a request may have {} series and profiles in all", kMaxItems));
}

// Both a label and a sample are two strings.
std::pair<std::string_view, std::string_view> read_pair(ProtoReader field) {
  std::pair<std::string_view, std::string_view> pair;
  while (field.next()) {
    if (field.field() == 1) pair.first = field.bytes();
    if (field.field() == 2) pair.second = field.bytes();
  }
  return pair;
}

Result<PushRequest> read_proto(std::string_view body) {
  PushRequest request;
  ProtoDamage damage(body);
  size_t items = 0;
  for (ProtoReader outer(body, damage); outer.next();) {
    if (outer.field() != 1) continue;
    if (++items > kMaxItems) return too_many();
    PushRequest::Series& series = request.series.emplace_back();
    for (ProtoReader field = outer.message(); field.next();) {
      if (field.field() > 2) continue;
      const auto [first, second] = read_pair(field.message());
      if (field.field() == 1) series.labels[std::string(first)] = second;
      if (field.field() == 2) series.samples.push_back({first, std::string(second)});
      if (field.field() == 2 && ++items > kMaxItems) return too_many();
    }
  }
  INGLE_TRY(damage.status());
  return request;
}

// Protobuf's JSON allows either alphabet, with or without padding.
Result<std::string> decode_bytes(std::string_view text) {
  std::string standard(text);
  std::erase_if(standard, [](char c) { return c == '\n' || c == '\r'; });
  std::replace(standard.begin(), standard.end(), '-', '+');
  std::replace(standard.begin(), standard.end(), '_', '/');
  standard.append((4 - standard.size() % 4) % 4, '=');
  return runs::decode_base64(standard);
}

class JsonPush {
 public:
  explicit JsonPush(JsonReader& json) : json_(json) {}

  Result<PushRequest> read() && {
    for (json_.enter_object(); const auto key = json_.next_key();) {
      if (*key != "series") continue;
      for (json_.enter_array(); next_item();) read_series(out_.series.emplace_back());
    }
    INGLE_TRY(json_.status());
    return std::move(out_);
  }

 private:
  bool next_item() {
    if (items_ > kMaxItems) json_.reject(too_many());
    const bool more = json_.next_item();
    items_ += more ? 1 : 0;
    return more;
  }

  void read_series(PushRequest::Series& series) {
    for (json_.enter_object(); const auto key = json_.next_key();) {
      if (*key == "labels") {
        for (json_.enter_array(); json_.next_item();) read_label(series.labels);
      } else if (*key == "samples") {
        for (json_.enter_array(); next_item();) read_sample(series.samples.emplace_back());
      }
    }
  }

  void read_label(Labels& labels) {
    std::string_view name;
    std::string_view value;
    for (json_.enter_object(); const auto key = json_.next_key();) {
      if (*key == "name") name = json_.text();
      if (*key == "value") value = json_.text();
    }
    labels[std::string(name)] = value;
  }

  void read_sample(PushRequest::Sample& sample) {
    for (json_.enter_object(); const auto key = json_.next_key();) {
      if (*key == "ID") sample.id = json_.text();
      if (*key != "rawProfile" && *key != "raw_profile") continue;
      Result<std::string> bytes = decode_bytes(json_.text());
      if (bytes) sample.pprof = out_.decoded.emplace_back(std::move(*bytes));
      if (!bytes) json_.reject("rawProfile: " + bytes.error().message);
    }
  }

  JsonReader& json_;
  PushRequest out_;
  size_t items_ = 0;
};

Result<PushRequest> read_json(std::string_view body, const Limits& limits) {
  INGLE_ASSIGN(Input input, Input::of_bytes(body, limits));
  INGLE_ASSIGN(JsonReader json, JsonReader::open(input, [](const JsonKeys& /*keys*/) { return true; }));
  return JsonPush(json).read();
}

}  // namespace

Result<PushRequest> read_push_request(std::string_view body, Codec codec, const Limits& limits) {
  return in_context("in the push request", codec == Codec::kJson ? read_json(body, limits) : read_proto(body));
}

}  // namespace ingle
