#include "server/ingest/sample_type_config.h"

#include <fmt/core.h>
#include <simdjson.h>

#include "base/text.h"

namespace ingle {

Result<DisplayNames> parse_sample_type_config(std::string_view json) {
  DisplayNames names;
  const std::string text = to_utf8(json);
  if (trim(text).empty() || trim(text) == "null") return names;
  simdjson::dom::parser parser;
  simdjson::dom::object types;
  if (const auto error = parser.parse(text).get(types)) {
    return fail(Fault::kBadInput,
                fmt::format("sample_type_config is no JSON object: {}", simdjson::error_message(error)));
  }
  for (const auto [type, config] : types) {
    std::string_view shown;
    if (config["display-name"].get(shown) == simdjson::SUCCESS) names.emplace(type, shown);
  }
  return names;
}

}  // namespace ingle
