#include "base/valid_utf8.h"

#include <algorithm>

#include "base/text.h"

namespace ingle {

std::string with_valid_utf8(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const size_t length = (text[0] & 0x80) == 0 ? 1 : utf8_length(text);
    out += length == 0 ? "\uFFFD" : text.substr(0, length);
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return out;
}

}  // namespace ingle
