// One function's instructions with their heat and control flow, for a terminal and as JSON.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "assembly/disassembly.h"
#include "base/json_writer.h"

namespace ingle {

struct DisassemblyStyle {
  assembly::Values values = assembly::Values::kShare;
  // In a long function, how many instructions are shown around each that has a value. UINT64_MAX shows them all.
  uint64_t context = 4;
  bool colour = false;
  size_t columns = 120;  // Of two listings side by side.
};

// Lines to put before instructions, by the instruction's position, such as the source that they come from. They are
// printed as they are, so they must be printable. After a gap, the last that the gap hid are printed.
using Remarks = std::map<size_t, std::vector<std::string>>;

// A title, and the instructions, with arrows for branches and a line where each loop starts.
std::string disassembly_text(const assembly::Disassembly& code, const DisassemblyStyle& style,
                             const Remarks& remarks = {});

// A title, a table of the loops, and a table of the blocks with their edges.
std::string control_flow_text(const assembly::Disassembly& code, const DisassemblyStyle& style);

// The fields of an object that the caller has opened: `Disassembly` in docs/openapi.yaml.
void write_disassembly(JsonWriter& json, const assembly::Disassembly& code);

}  // namespace ingle
