#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/result.h"

namespace ingle {

// Runs a program from PATH, with no shell and no input, and gives its standard output. `settings` are NAME=VALUE, and
// override our own environment. Failing to start is kUnavailable, and an exit status other than 0 is kBadInput.
Result<std::string> run_program(std::vector<std::string> arguments, uint64_t max_bytes,
                                std::vector<std::string> settings = {});

}  // namespace ingle
