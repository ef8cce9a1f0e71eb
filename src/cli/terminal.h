// Results go to standard output, and everything else to standard error.
#pragma once

#include <string_view>

#include "base/result.h"

namespace ingle {

bool output_is_terminal();

// On a terminal, unless NO_COLOR or TERM=dumb says otherwise.
bool output_takes_colour();

// Those of the terminal, or of COLUMNS, or else 120.
size_t output_columns();

void print_note(std::string_view message);
void print_warning(std::string_view message);

// Prints the error, and returns the exit status for it: 1 for a failed check, 2 for bad usage, and 3 for the rest.
int report_failure(const Error& error);

}  // namespace ingle
