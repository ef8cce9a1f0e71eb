// Expands gzip, zstd and LZ4 as they arrive.
#pragma once

#include <memory>
#include <string_view>

#include "base/byte_stream.h"

namespace ingle {

// Given the first four bytes at least.
bool is_compressed(std::string_view start);

// Expands every frame or member of `packed`, which must outlive the result. `long_windows` admits zstd frames that
// need more than 128 MiB to expand, as `zstd --long=31` writes.
std::unique_ptr<ByteStream> expand_stream(ByteStream& packed, bool long_windows);

}  // namespace ingle
