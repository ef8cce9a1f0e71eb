// Each command has a file of its own.
#pragma once

#include "cli/command.h"

namespace ingle {

Command agent_command();
Command calls_command();
Command completion_command();
Command convert_command();
Command delta_command();
Command list_command();
Command push_command();
Command serve_command();
Command top_command();

// In the order of the help.
std::vector<Command> all_commands();

}  // namespace ingle
