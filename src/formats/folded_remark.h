#pragma once

#include <string_view>

namespace ingle {

// Whether a line of folded stacks that is `text` and then a number is a comment or a tool's message, and not a stack.
bool is_folded_remark(std::string_view text);

}  // namespace ingle
