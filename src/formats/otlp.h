// OpenTelemetry's profiles as a file: one message, or many, as the collector's file exporter writes them.
#pragma once

#include <string_view>

#include "base/input.h"
#include "profile/profile.h"

namespace ingle {

bool looks_like_otlp(std::string_view start);

Result<Profile> read_otlp(Input& input, const Limits& limits);

}  // namespace ingle
