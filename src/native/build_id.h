#pragma once

#include <string>
#include <string_view>

namespace ingle::native {

// Equal for all spellings of one build id, and only hexadecimal digits. perf cuts ids to 20 bytes and may pad shorter
// ones with zeros, and the id of Go's linker is text. Empty if there is no id.
std::string build_key(std::string_view build_id);

}  // namespace ingle::native
