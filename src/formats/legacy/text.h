// Legacy text of any family: perhaps a banner and raw symbols, then a first line, a body, and perhaps a memory map.
#pragma once

#include <string_view>

#include "base/input.h"
#include "formats/legacy/draft.h"
#include "formats/legacy/family.h"

namespace ingle::legacy {

// What a file starts with, below any banner.
struct Opening {
  const Family* family = nullptr;
  bool raw_symbols = false;  // They may be too long for the family to be seen.
};

Opening opening_of(std::string_view start);

Status read_text(Input& input, Draft& draft);

// Reads only raw symbols.
Status read_symbols(Input& input, Draft& draft);

}  // namespace ingle::legacy
