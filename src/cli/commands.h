// Each command has a file of its own.
#pragma once

#include "cli/command.h"

namespace ingle {

Command agent_command();
Command binary_command();
Command breakdown_command();
Command calls_command();
Command changes_command();
Command completion_command();
Command convert_command();
Command data_command();
Command delta_command();
Command history_command();
Command labels_command();
Command leaks_command();
Command list_command();
Command lnt_command();
Command pin_command();
Command profiles_command();
Command push_command();
Command record_command();
Command serve_command();
Command services_command();
Command token_command();
Command top_command();
Command view_command();
Command diff_command();

// In the order of the help.
std::vector<Command> all_commands();

}  // namespace ingle
