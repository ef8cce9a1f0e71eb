// The ways in which any format may be stored: compressed, or as UTF-16.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/limits.h"

namespace ingle::fuzz {

// The name of the target that tries detection and these wrappings. Every other is the name of a format.
inline constexpr std::string_view kDetection = "detection";

inline constexpr size_t kWrappings = 5;

// `kind` is less than kWrappings.
std::string wrap(std::string_view content, size_t kind);

// What a reader sees of the file.
std::optional<std::string> unwrap(std::string_view file, const Limits& limits);

}  // namespace ingle::fuzz
