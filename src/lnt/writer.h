#pragma once

#include <string>

#include "base/result.h"
#include "lnt/model.h"

namespace ingle::lnt {

// Version 2, byte for byte as LNT writes it. Values are written in the document's units, rounded to floats; for LNT's
// own pages, give it as_percentages().
//
// Functions, counters and instructions may be in any order, and are sorted by name and by address. Function::length is
// not looked at. A counter that only the Code has is left out, and one that only the Function has is 0 on every
// instruction. Line feeds and bad UTF-8, which the format cannot hold, become \xNN.
//
// Fails for a name that is there twice, for a value that is negative or beyond a float, and for a result that LNT
// would refuse for its size.
Result<std::string> write_version2(const Document& document);

}  // namespace ingle::lnt
