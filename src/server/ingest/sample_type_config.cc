#include "server/ingest/sample_type_config.h"

#include <fmt/core.h>
#include <simdjson.h>

#include "base/text.h"

namespace ingle {

Result<SampleTypeConfig> parse_sample_type_config(std::string_view json) {
  SampleTypeConfig out;
  const std::string text = to_utf8(json);
  if (trim(text).empty() || trim(text) == "null") return out;
  simdjson::dom::parser parser;
  simdjson::dom::object types;
  if (const auto error = parser.parse(text).get(types)) {
    return fail(Fault::kBadInput,
                fmt::format("sample_type_config is no JSON object: {}", simdjson::error_message(error)));
  }
  for (const auto [type, config] : types) {
    std::string_view said;
    bool cumulative = false;
    if (config["display-name"].get(said) == simdjson::SUCCESS) out.display_names.emplace_back(said);
    if (config["aggregation"].get(said) == simdjson::SUCCESS && said == "average") out.gauges.emplace(type);
    if (config["cumulative"].get(cumulative) == simdjson::SUCCESS && cumulative) out.cumulative.emplace(type);
  }
  return out;
}

}  // namespace ingle
