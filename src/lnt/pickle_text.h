// The two ways in which protocol 0 spells a string. Each gives nothing for a malformed one.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace ingle::lnt {

// Python 2's bytes, in quotes and with the escapes of source code.
std::optional<std::string> unquote_bytes(std::string_view line);

// Latin-1 with \uXXXX and \UXXXXXXXX, to UTF-8.
std::optional<std::string> unescape_unicode(std::string_view line);

}  // namespace ingle::lnt
