// Sides to compare, written as folded stacks, and what a comparison says of them in short.
#pragma once

#include <cstdint>
#include <map>
#include <random>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "compare/comparison.h"

namespace ingle::testing {

using Stacks = std::map<std::string, int64_t>;  // As folded text has them.
using Names = std::set<std::string>;

Runs runs_of(const std::vector<Stacks>& all, double work = 0, const std::string& type = "samples");

// On the raw scale.
Comparison compared(const Stacks& base, const Stacks& target, CompareOptions options = {});

Names matches_in(const Comparison& comparison);  // As "renamed old>new".
Names found_in(const Comparison& comparison);    // The significant findings, as "+f" or "-f".

// Closures, lines and plain functions, with many that only one side has.
Stacks random_program(std::mt19937& random);

// Gives that text for every file.
FindSource source_is(std::string_view text);

}  // namespace ingle::testing
