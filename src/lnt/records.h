// The content of the records of a packed file, before zstd. Each reader gives nothing for damaged bytes.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "lnt/rows.h"

namespace ingle::lnt {

// The format, units and totals; and the functions, if they are wanted.
std::string index_record(const Index& index, bool with_functions);
std::optional<Index> read_index_record(std::string_view record);

// Replace the content of `out`.
void write_function_record(std::string& out, const Function& function, const Rows& rows);
void write_failure_record(std::string& out, const Error& error);

// The failure is the one that was recorded.
std::optional<Result<FunctionWithCode>> read_function_record(std::string_view record);

}  // namespace ingle::lnt
