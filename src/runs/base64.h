#pragma once

#include <string>
#include <string_view>

#include "base/result.h"

namespace ingle::runs {

// Reads the standard alphabet, with padding. ASCII white space is skipped, and any other stray byte is kBadInput.
Result<std::string> decode_base64(std::string_view text);

}  // namespace ingle::runs
