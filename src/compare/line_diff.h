// How alike two pieces of source code are, and which of their lines are the same.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "compare/both.h"
#include "symbols/source_finder.h"

namespace ingle {

// The numbers of the lines that both functions have, in order. Indentation does not count. Between their first and
// last difference, functions of over 2,000 lines are taken to share none.
std::vector<Both<int64_t>> common_lines(const FunctionSource& first, const FunctionSource& second);

// The pairs of neighbouring words and signs in a function, hashed and sorted. Its own name is blanked.
using Shingles = std::vector<uint64_t>;
Shingles shingles_of(const FunctionSource& source, std::string_view own_name);

// From 0 to 1.
double text_likeness(const Shingles& a, const Shingles& b);

bool mentions(const SourceText& text, std::string_view word);

}  // namespace ingle
