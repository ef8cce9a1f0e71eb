// Turns text, as other systems save it, into UTF-8 whose lines end in a line feed.
#pragma once

#include <bit>
#include <memory>
#include <optional>
#include <string_view>

#include "base/byte_stream.h"

namespace ingle {

// It has one of the bytes 0 to 8 near its start, as binary formats do and text does not.
bool looks_binary(std::string_view start);

// The byte order, if this is the start of UTF-16, with or without a byte-order mark.
std::optional<std::endian> utf16_order(std::string_view start);

// `in` must outlive the result of each.
std::unique_ptr<ByteStream> utf16_stream(ByteStream& in, std::endian order);
std::unique_ptr<ByteStream> returns_to_line_feeds(ByteStream& in);

}  // namespace ingle
