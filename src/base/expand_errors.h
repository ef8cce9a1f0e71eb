// The words for damaged compressed data, which are the same whether it is expanded whole or as a stream.
// They are defined in gzip.cc.
#pragma once

#include <cstdint>
#include <string_view>

#include "base/result.h"

namespace ingle {

// "at byte N: `cause`", as a kBadInput failure.
Failure broken_at(uint64_t position, std::string_view cause);

// The cause for a code of isal_inflate() other than ISAL_DECOMP_OK.
std::string_view inflate_error(int code);

}  // namespace ingle
