// `ingle list --asm` on LNT's profiles, which hold their own instructions.
#pragma once

#include <string>
#include <vector>

#include "cli/reading.h"
#include "report/disassembly.h"

namespace ingle {

bool all_are_lnt(const std::vector<std::string>& sources);

// --type chooses the counter.
Status list_lnt(const std::string& pattern, const ViewOptions& view, uint64_t limit, const DisassemblyStyle& style,
                bool as_json);

}  // namespace ingle
