// Results for a terminal. Names from a profile never reach it unescaped.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/calls.h"
#include "analysis/top.h"
#include "profile/summary.h"

namespace ingle {

std::string top_text(const Summary& summary, const std::vector<TypeTotal>& types, const Top& top, bool colour);
std::string calls_text(const Summary& summary, const std::vector<TypeTotal>& types, const Calls& calls, bool colour);

// The first lines of a report: what is shown, how much of it there is, and the other types.
std::string heading(const Summary& summary, const std::vector<TypeTotal>& types, bool colour);

// Parameters of the terminal's escape sequence for styles.
inline constexpr std::string_view kBold = "1";
inline constexpr std::string_view kFaint = "2";

std::string styled(std::string_view text, std::string_view style, bool colour);

// For the header of a table.
std::string to_upper(std::string_view text);

// The first row is the header. The last cell of a row is text, and the others are figures, set flush right.
using Table = std::vector<std::vector<std::string>>;
std::string table_text(const Table& rows, bool colour);

// "and 3 more functions; --limit 0 shows all" as a line, or nothing if `count` is 0.
std::string more_rows(size_t count, std::string_view noun, bool colour);

}  // namespace ingle
