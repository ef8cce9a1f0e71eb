// OTLP's JSON is turned into its protobuf, so that one reader serves both.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/limits.h"
#include "formats/json_text.h"
#include "formats/otlp/message.h"

namespace ingle::otlp {

bool has_otlp_keys(const JsonKeys& keys);

// The length of the JSON object that `text` starts with, or nothing if that is cut off.
std::optional<size_t> json_length(std::string_view text);

// Reads one object, and adds to `warnings`. Its fields have names, so any release from 1.8 on reads alike.
Result<Message> parse_json(std::string_view text, const Limits& limits, std::vector<std::string>& warnings);

}  // namespace ingle::otlp
