// Instruction-level profiles and their comparisons, for a terminal and as JSON. The write_ functions write the fields
// of an object that the caller has opened, as docs/openapi.yaml describes them. A `limit` of 0 is none.
#pragma once

#include <string>

#include "assembly/functions.h"
#include "assembly/test_table.h"
#include "report/disassembly.h"

namespace ingle {

std::string functions_text(const lnt::Index& index, const std::string& counter, uint64_t limit, bool colour);
void write_functions(JsonWriter& json, const lnt::Index& index, const std::string& counter, uint64_t limit);

std::string function_changes_text(const assembly::ProfileComparison& comparison, uint64_t limit, bool colour);
void write_function_changes(JsonWriter& json, const assembly::ProfileComparison& comparison, uint64_t limit);

enum class ComparedPart {
  kListing,
  kChangedLoop,  // The listing, cut down to that loop if there is one.
  kBlocks,
};

// A title, the loops, and then the part.
std::string code_comparison_text(const assembly::CodeComparison& comparison, ComparedPart part,
                                 const DisassemblyStyle& style);
void write_code_comparison(JsonWriter& json, const assembly::CodeComparison& comparison);

// One run has a column for each measure. Two have the values of `wanted` and the change of every measure. Tests are
// ranked by `wanted`, which is by default execution_time or else the counter that comes nearest to time.
Result<std::string> tests_text(const assembly::TestTable& table, const std::optional<std::string>& wanted,
                               uint64_t limit, bool colour);
void write_tests(JsonWriter& json, const assembly::TestTable& table);

}  // namespace ingle
