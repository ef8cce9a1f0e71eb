#include "runs/json_tree.h"

#include <fmt/core.h>
#include <simdjson.h>

#include <algorithm>

#include "base/json_writer.h"
#include "base/text.h"
#include "runs/limits.h"

namespace ingle::runs {
namespace {

namespace ondemand = simdjson::ondemand;

// It recurses, to kMaxJsonDepth at most.
class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text) {}

  Status read_all(Json& root) {
    if (text_.data() == nullptr) return check(simdjson::MEMALLOC);
    INGLE_TRY(check(parser_.iterate(text_).get(document_)));
    ondemand::value value;
    INGLE_TRY(check(document_.get_value().get(value)));
    INGLE_TRY(read(value, root, 0));
    if (document_.current_location().get(place_) == simdjson::SUCCESS) return refuse("more follows the JSON object");
    return {};
  }

 private:
  Status read(ondemand::value value, Json& json, uint64_t depth) {
    json.text = trim(value.raw_json_token());
    place_ = value.raw_json_token().data();
    if (++values_ > kMaxJsonValues) return refuse(fmt::format("the JSON has more than {} values", kMaxJsonValues));
    if (depth > kMaxJsonDepth) return refuse(fmt::format("the JSON is nested more than {} deep", kMaxJsonDepth));
    if (*place_ == '{') return read_object(value, json, depth);
    if (*place_ == '[') return read_list(value, json, depth);
    if (*place_ == '"') {
      json.kind = Json::kText;
      return check(value.get_string().get(json.text));
    }
    if (json.text == "null") return {};
    json.kind = json.text == "true" || json.text == "false" ? Json::kBoolean : Json::kNumber;
    double number = 0;
    if (json.kind == Json::kBoolean || value.get_double().get(number) == simdjson::SUCCESS) return {};
    return refuse(in_quotes(json.text) + " is no JSON value, or a number beyond a double");
  }

  Status read_list(ondemand::value value, Json& json, uint64_t depth) {
    json.kind = Json::kList;
    ondemand::array list;
    INGLE_TRY(check(value.get_array().get(list)));
    for (auto next : list) {
      ondemand::value item;
      INGLE_TRY(check(std::move(next).get(item)));  // NOLINT(performance-move-const-arg): get() needs an rvalue.
      INGLE_TRY(read(item, json.items.emplace_back(), depth + 1));
    }
    return {};
  }

  Status read_object(ondemand::value value, Json& json, uint64_t depth) {
    json.kind = Json::kObject;
    const char* const start = place_;
    ondemand::object object;
    INGLE_TRY(check(value.get_object().get(object)));
    std::vector<std::string_view> keys;
    for (auto next : object) {
      ondemand::field field;
      Json& member = json.items.emplace_back();
      INGLE_TRY(check(std::move(next).get(field)));
      INGLE_TRY(check(field.unescaped_key().get(member.key)));
      INGLE_TRY(read(field.value(), member, depth + 1));
      keys.push_back(member.key);
    }
    std::sort(keys.begin(), keys.end());
    const auto twice = std::adjacent_find(keys.begin(), keys.end());
    if (twice == keys.end()) return {};
    place_ = start;
    return refuse("an object has the key " + in_quotes(*twice) + " twice");
  }

  Status check(simdjson::error_code error) const {
    if (error == simdjson::SUCCESS) return {};
    if (error == simdjson::MEMALLOC) return fail(Fault::kUnavailable, "there is not enough memory");
    return refuse(fmt::format("the body is not well-formed JSON ({})", simdjson::error_message(error)));
  }

  Failure refuse(const std::string& cause) const {
    return fail(Fault::kBadInput,
                place_ == nullptr ? cause : fmt::format("near byte {}: {}", place_ - text_.data(), cause));
  }

  simdjson::padded_string text_;
  ondemand::parser parser_;
  ondemand::document document_;
  const char* place_ = nullptr;  // Of the latest value.
  uint64_t values_ = 0;
};

void append_quoted(std::string& out, std::string_view text) {
  JsonWriter json;
  json.value(text);
  out += json.take();
}

void append_json(std::string& out, const Json& json) {
  if (json.kind == Json::kText) return append_quoted(out, json.text);
  if (json.kind != Json::kList && json.kind != Json::kObject) return void(out += json.text);
  out += json.kind == Json::kList ? '[' : '{';
  for (const Json& item : json.items) {
    if (&item != json.items.data()) out += ',';
    if (json.kind == Json::kObject) {
      append_quoted(out, item.key);
      out += ':';
    }
    append_json(out, item);
  }
  out += json.kind == Json::kList ? ']' : '}';
}

}  // namespace

std::string Json::serialize() const {
  std::string out;
  append_json(out, *this);
  return out;
}

Result<JsonTree> parse_json_object(std::string_view text) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  if (!trim(text).starts_with('{')) return fail(Fault::kBadInput, "the body must be a JSON object, in UTF-8");
  if (!trim(text).ends_with('}')) return fail(Fault::kBadInput, "the JSON object is cut short, or more follows it");
  const auto parser = std::make_shared<Parser>(text);
  JsonTree tree{.storage = parser};
  INGLE_TRY(parser->read_all(tree.root));
  return tree;
}

}  // namespace ingle::runs
